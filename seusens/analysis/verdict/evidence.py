"""What the answers themselves say about expected utility, at the beliefs and utilities that a fit allows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seusens.analysis.measures import shortfall
from seusens.analysis.owners import Owners
from seusens.analysis.predictive.scores import is_best
from seusens.analysis.verdict.gains import Gain, gains_of
from seusens.analysis.verdict.habits import Following, blind_habits, simple_rules, strongest
from seusens.model import beliefs
from seusens.model.grouping import FRESH
from seusens.model.parameters import Params
from seusens.model.rule import Rule, thinned
from seusens.model.utility import utilities

Fit = tuple[Rule, Params]

_DRAWS = 400
_CELLS_IN_A_PASS = 4_000_000
_FEWEST_DRAWS = 20
_NEAR_TIE = 0.02  # of a typical menu's range of η
_STRETCH = 0.2  # of the range of the prizes
_ALPHAS = np.geomspace(0.3, 3000, 25)
_TINY = np.finfo(float).tiny


@dataclass(frozen=True, eq=False)
class Evidence:
    """On a condition, or on each of its subjects. Each figure is found when first needed, for every owner.

    A log-likelihood is measured from that of random choice.
    """

    fits: list[Fit]  # merged: the plain one, then any adjusted one
    owners: Owners

    @cached_property
    def choices(self) -> np.ndarray:
        return self.owners.total(self.fits[0][0].choices.answers)

    @cached_property
    def gains(self) -> list[Gain]:
        return gains_of(*self.fits[-1], self.owners)

    @cached_property
    def gains_with_repeats(self) -> list[Gain]:
        """As if no repeat were a copy."""
        rule, params = self.fits[-1]
        fresh = replace(rule, first_answer=np.full_like(rule.first_answer, FRESH))
        return gains_of(fresh, params, self.owners)

    @cached_property
    def habits(self) -> list[Following]:
        choices = self.fits[0][0].choices
        return strongest(blind_habits(choices), choices, self.owners)

    @cached_property
    def rules(self) -> list[Following]:
        """Empty without lotteries."""
        rule = self.fits[0][0]
        return strongest(rules, rule.choices, self.owners) if (rules := simple_rules(rule)) else []

    @cached_property
    def model_against_habit(self) -> np.ndarray:
        """The plain model's best log-likelihood where the habit applies. The adjusted one has habits too."""
        return self._best_log_likelihood(self.fits[0], self._wanted(self.habits))

    @cached_property
    def model_against_rule(self) -> np.ndarray:
        return np.max([self._best_log_likelihood(fit, self._by_rule) for fit in self.fits], axis=0)

    @cached_property
    def expected_value_against_rule(self) -> np.ndarray:
        """The same for a risk-neutral chooser, with the α that suits it best."""
        c, value = self.fits[0][0].choices, self._expected_values
        gap = np.where(c.offered, value - value.max(axis=1, keepdims=True), -np.inf)
        weights = (np.exp(alpha * gap) for alpha in _ALPHAS)
        each = [self._log_likelihood(w / w.sum(axis=1, keepdims=True), self._by_rule) for w in weights]
        return np.max(each, axis=0)

    @cached_property
    def utility_agrees(self) -> np.ndarray:
        """How often the rule's target has the highest expected utility, under the fitted utilities."""
        rule, params = self.fits[-1]
        few = rule.as_stated(thinned(params, _FEWEST_DRAWS))
        return self._agreement(np.vstack([rule.menu_eta(block) for block in rule.blocks(few)]).mean(axis=0))

    @cached_property
    def expected_value_agrees(self) -> np.ndarray:
        return self._agreement(self._expected_values)

    @cached_property
    def least_slope(self) -> np.ndarray:
        """Of the fitted utility, between prizes that lie well apart. A straight line has 1."""
        rule, params = self.fits[-1]
        assert rule.prizes is not None
        few = thinned(params, _FEWEST_DRAWS)
        by_subject = self.owners.count > 1
        own = rule.subject_params(few) if by_subject else few
        curves = np.atleast_2d(np.median(utilities(rule.spec, own, rule.prizes), axis=0))
        x = (rule.prizes - rule.prizes[0]) / np.ptp(rule.prizes)
        start = np.flatnonzero(x + _STRETCH <= 1)
        end = np.searchsorted(x, x[start] + _STRETCH)
        return ((curves[:, end] - curves[:, start]) / (x[end] - x[start])).min(axis=1)

    @cached_property
    def misses(self) -> np.ndarray:
        """The fewest choices that fail to maximise expected utility, under any one draw."""
        return np.min([self._fewest_misses(*fit) for fit in self.fits], axis=0)

    @cached_property
    def misses_at_worst(self) -> np.ndarray:
        return np.min([self._fewest_misses(at_worst(rule), params) for rule, params in self.fits], axis=0)

    @cached_property
    def _by_rule(self) -> np.ndarray:
        return self._wanted(self.rules)

    @cached_property
    def _expected_values(self) -> np.ndarray:
        """(trials, slots), from 0 to 1."""
        rule = self.fits[0][0]
        assert rule.prizes is not None
        values = rule.expected_values(np.arange(len(rule.stated)))[rule.choices.menus]
        return rule.choices.offered * (values - rule.prizes[0]) / np.ptp(rule.prizes)

    def _wanted(self, followed: list[Following]) -> np.ndarray:
        """(trials, slots): the targets of each owner's own habit."""
        wanted = np.zeros_like(followed[0].habit.wanted)
        for habit in {each.habit for each in followed}:
            own = np.array([each.habit is habit for each in followed])
            wanted |= habit.wanted & own[self.owners.index, None]
        return wanted

    def _agreement(self, value: np.ndarray) -> np.ndarray:
        c = self.fits[0][0].choices
        agrees = (is_best(value, c.offered) & self._by_rule).any(axis=1)
        agreed, asked = self.owners.total(np.array([agrees, self._by_rule.any(axis=1)]) * c.answers)
        return agreed / np.maximum(asked, 1)

    def _log_likelihood(self, p: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        c = self.fits[0][0].choices
        ratio = np.log(np.maximum(p * c.menu_sizes[:, None], _TINY))
        return self.owners.total((ratio * (c.counts * wanted.any(axis=1, keepdims=True))).sum(axis=-1))

    def _best_log_likelihood(self, fit: Fit, wanted: np.ndarray) -> np.ndarray:
        rule, params = fit
        each = (rule.fresh_probabilities(block) for block in rule.blocks(_affordable(rule, params)))
        return np.vstack([self._log_likelihood(p, wanted) for p in each]).max(axis=0)

    def _fewest_misses(self, rule: Rule, params: Params) -> np.ndarray:
        c, misses = rule.choices, []
        for block in rule.blocks(rule.as_stated(_affordable(rule, params))):
            gap = shortfall(rule, rule.menu_eta(block))
            # Options that tie for the chooser never tie exactly under a draw.
            typical = self.owners.total(gap.max(axis=2) * c.answers) / np.maximum(self.choices, 1)
            missed = gap > _NEAR_TIE * self.owners.spread(typical)[..., None]
            misses.append(self.owners.total(np.einsum("dts,ts->dt", missed, c.counts)))
        return np.vstack(misses).min(axis=0)


def _affordable(rule: Rule, params: Params) -> Params:
    return thinned(params, int(np.clip(_CELLS_IN_A_PASS // rule.choices.menus.size, _FEWEST_DRAWS, _DRAWS)))


def at_worst(rule: Rule) -> Rule:
    """The rule whose η is expected utility at the least favourable probabilities within the bounds."""
    lotteries = rule.choices.lotteries
    assert lotteries is not None
    worst = beliefs.extreme(lotteries, best=False)
    return replace(
        rule, choices=replace(rule.choices, lotteries=replace(lotteries, p_low=worst, p_high=worst))
    )
