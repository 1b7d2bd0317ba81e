"""The choice rule in plain NumPy: the twin of the Stan programs, for simulating and for checking them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seusens.data.choice_set import ChoiceSet
from seusens.model import beliefs, scale
from seusens.model.grouping import first_answer_slots, first_asked, group_rows, sum_by
from seusens.model.parameters import Params
from seusens.model.parts.part import AnswerPart, BeliefPart, Part, SensitivityPart, ValuePart
from seusens.model.spec import Spec
from seusens.model.subjects import columns_in, own_values, without
from seusens.model.utility import unit_range, utilities, worths

_CELLS_AT_ONCE = 250_000  # stays in the processor's cache
_CELLS_IN_A_PASS = 10_000_000
_TINY = np.finfo(float).tiny


def take_draws(params: Params, index: slice | np.ndarray) -> Params:
    return {name: values[index] for name, values in params.items()}


def thinned(params: Params, most: int) -> Params:
    """At most this many draws, evenly spaced."""
    return take_draws(params, slice(None, None, -(-len(params["alpha"]) // most)))


@dataclass(frozen=True, eq=False)
class Rule:
    """A model on one condition's trials. Methods take that condition's parameters.

    Arrays over (draws, trials, slots) keep draws adjacent in memory, which makes sums over slots fast.
    Walk through `blocks(params)` to bound their size.
    """

    spec: Spec
    choices: ChoiceSet
    first_answer: np.ndarray  # (trials,) the slot of the problem's first answer if a repeat, else FRESH
    mean_size: float  # the menu size at which α is stated, where it varies with size

    @classmethod
    def of(cls, spec: Spec, choices: ChoiceSet, mean_size: float | None = None) -> "Rule":
        slots = first_answer_slots(choices.menus, choices.counts, first_asked(choices))
        if mean_size is None:
            mean_size = float(np.average(choices.menu_sizes, weights=choices.answers))
        return cls(spec, choices, slots, mean_size)

    @cached_property
    def merged(self) -> "Rule":
        """The same answers, with trials that the model cannot tell apart merged into rows of counts."""
        c = self.choices
        group, first = self.merging
        choices = replace(c.take(first), counts=sum_by(group, c.counts, len(first)))
        return replace(self, choices=choices, first_answer=self.first_answer[first])

    @cached_property
    def merging(self) -> tuple[np.ndarray, np.ndarray]:
        """Each trial's row in `merged`, and each row's first trial."""
        c = self.choices
        return group_rows(c.problem, self.chooser, c.ordered, self.first_answer, c.menus)

    @cached_property
    def chooser(self) -> np.ndarray:
        """(trials,) whose α and utilities apply: the subject, or 0 for all when pooled."""
        return self.choices.subject if self.spec.subjects else np.zeros_like(self.choices.subject)

    @cached_property
    def stated(self) -> np.ndarray:
        """(alternatives,) whether beliefs are stated, and not inferred."""
        if self.spec.beliefs == "inferred" or self.choices.lotteries is None:
            return np.zeros(len(self.choices.alternatives), dtype=bool)
        return self.choices.lotteries.stated

    @property
    def prizes(self) -> np.ndarray | None:
        lotteries = self.choices.lotteries
        return None if self.spec.beliefs == "inferred" or lotteries is None else lotteries.prizes

    @cached_property
    def extremes(self) -> np.ndarray:
        """(trials, 2): the worst and the best prize of the range that α is measured in, as indices."""
        return scale.extremes(self.choices, self.spec.scale)

    def affordable(self, params: Params, most: int = 1000) -> Params:
        """As many of the draws as a pass over every trial is worth: fewer, the more trials there are."""
        return thinned(
            params, int(np.clip(_CELLS_IN_A_PASS // self.choices.menus.size, min(200, most), most))
        )

    def blocks(self, params: Params) -> Iterator[Params]:
        """The draws in order, a few at a time."""
        size = max(1, _CELLS_AT_ONCE // self.choices.menus.size)
        for start in range(0, len(params["alpha"]), size):
            yield take_draws(params, slice(start, start + size))

    def utilities(self, params: Params) -> np.ndarray:
        """υ: (draws, K). With subjects, that of the typical one."""
        return utilities(self.spec, params, self.prizes)

    def subject_params(self, params: Params) -> Params:
        """Each subject's own value of all that they differ in: (draws, subjects, ...)."""
        varying = columns_in(self.spec, params).items()
        return {parameter.name: own_values(parameter, columns, params) for parameter, columns in varying}

    def own_worths(self, params: Params) -> np.ndarray:
        """(draws, choosers, K): what each prize is worth to each, in no particular unit."""
        if self.spec.subjects:
            return worths(self.spec, self.subject_params(params), self.prizes)
        return worths(self.spec, params, self.prizes)[:, None]

    def own(self, part: Part, params: Params, chooser: np.ndarray | None = None) -> Params:
        """An adjustment's parameters for each trial or `chooser`: (rows, draws, ...), or one row for all."""
        if not (self.spec.subjects and self.spec.adjustments_vary):
            return {each.name: params[each.name][None] for each in part.parameters}
        varying, rows = columns_in(self.spec, params), self.chooser if chooser is None else chooser
        return {
            each.name: np.ascontiguousarray(own_values(each, varying[each], params).swapaxes(0, 1))[rows]
            for each in (self.spec.parameter(part, declared) for declared in part.parameters)
        }

    def beliefs(self, params: Params) -> np.ndarray:
        """ψ: (draws, alternatives, K). Bounds are taken at their centre."""
        draws, alternatives = len(params["alpha"]), len(self.stated)
        psi = np.zeros((self.spec.consequences, alternatives, draws))
        if (features := self.choices.features) is not None and not self.stated.all():
            psi[:, ~self.stated] = beliefs.inferred_beliefs(params["beta"], features[~self.stated])
        if (lotteries := self.choices.lotteries) is not None and self.stated.any():
            rows = np.arange(alternatives)[:, None]
            np.add.at(psi, (lotteries.branches, rows), beliefs.centre(lotteries)[..., None])
        return psi.T

    def eta(self, params: Params, alternatives: np.ndarray | None = None) -> np.ndarray:
        """η: (draws, alternatives), of all or of these. With subjects, for the typical one."""
        wanted = np.arange(len(self.stated)) if alternatives is None else alternatives
        typical = replace(self, spec=replace(self.spec, subjects=False))
        return typical._eta(params, worths(self.spec, params, self.prizes)[:, None], wanted, 0 * wanted).T

    def as_stated(self, params: Params) -> Params:
        """The same chooser, but taking probabilities as they are stated, as the SEU standard does."""
        return without(self.spec, params, parts) if (parts := self.spec.parts_of(BeliefPart)) else params

    def expected_values(self, alternatives: np.ndarray) -> np.ndarray:
        """Of these lotteries, in the prizes' units. Bounds are taken at their centre."""
        assert self.choices.lotteries is not None
        amounts = self.choices.lotteries.prizes[self.choices.lotteries.branches[alternatives]]
        return (self._centre[alternatives] * amounts).sum(axis=1)

    def menu_eta(self, params: Params) -> np.ndarray:
        """η of each option for the one who chose: (draws, trials, slots), 0 where the slot is empty."""
        alternative, chooser, item = self._items
        eta = self._eta(params, self.own_worths(params), alternative, chooser)
        return np.vstack([eta, np.zeros_like(eta[:1])])[item].transpose(2, 0, 1)

    def sensitivity(self, params: Params) -> np.ndarray:
        """The α that governs each trial: (draws, trials), or (draws, 1) where all share one."""
        alpha = params["alpha"][None]
        for part in self.spec.parts_of(SensitivityPart):
            alpha = part.sensitivity(self, params, alpha)
        if self.spec.subjects:
            alpha = alpha * np.exp(params["subject_effect"][..., 0]).T[self.chooser]
        return alpha.T

    def log_softmax(self, params: Params, eta: np.ndarray | None = None) -> np.ndarray:
        """log softmax(α η + other log odds): (draws, trials, slots). `eta` saves computing `menu_eta`."""
        value = self._values(params, eta)
        value -= np.log(np.exp(value).sum(axis=2, keepdims=True))
        return value

    def _values(self, params: Params, eta: np.ndarray | None) -> np.ndarray:
        """What the softmax is taken of, less each menu's largest."""
        value = (self.menu_eta(params) if eta is None else eta) * self.sensitivity(params)[..., None]
        for part in self.spec.parts_of(ValuePart):
            value += part.log_odds(self, self.own(part, params)).transpose(2, 0, 1)
        value += np.where(self.choices.offered, 0, -np.inf)
        value -= value.max(axis=2, keepdims=True)
        return value

    def softmax(self, params: Params, eta: np.ndarray | None = None, sharpened: float = 1) -> np.ndarray:
        """P(option) for an answer that is deliberate: (draws, trials, slots)."""
        value = self._values(params, eta)
        p = np.exp(value if sharpened == 1 else value * sharpened)
        p /= p.sum(axis=2, keepdims=True)
        return p

    def fresh_probabilities(self, params: Params, eta: np.ndarray | None = None) -> np.ndarray:
        """P(option) for an answer that is not copied from an earlier one: (draws, trials, slots)."""
        p = self.softmax(params, eta)
        for part in self.spec.parts_of(AnswerPart):
            p = part.fresh(self, self.own(part, params), p)
        return p

    def probabilities(self, params: Params, eta: np.ndarray | None = None) -> np.ndarray:
        """P(option), given the first answer that was actually made to each repeated problem."""
        p = self.fresh_probabilities(params, eta)
        for part in self.spec.parts_of(AnswerPart):
            p = part.given_earlier(self, self.own(part, params), p)
        return p

    def log_probabilities(self, params: Params, eta: np.ndarray | None = None) -> np.ndarray:
        """The log of `probabilities`, finite everywhere, so that it can be multiplied by counts."""
        if self.spec.parts_of(AnswerPart):
            return np.log(np.maximum(self.probabilities(params, eta), _TINY))
        return np.maximum(self.log_softmax(params, eta), -1e300)

    def log_likelihood(self, params: Params) -> np.ndarray:
        """(draws, trials)"""
        return np.einsum("dts,ts->dt", self.log_probabilities(params), self.choices.counts)

    def total_log_likelihood(self, params: Params) -> np.ndarray:
        """(draws,), with the weight that the posterior gives it."""
        merged = self.merged
        totals = [merged.log_likelihood(block).sum(axis=1) for block in merged.blocks(params)]
        return self.choices.weight * np.concatenate(totals)

    def simulate(self, params: Params, rng: np.random.Generator) -> ChoiceSet:
        """New answers to the same trials from the first draw, copying among repeats where the model does."""
        c = self.choices
        one = take_draws(params, slice(1))
        counts = draw_counts(self.fresh_probabilities(one), c.answers, rng)[0]
        for part in self.spec.parts_of(AnswerPart):
            counts = part.revise(self, self.own(part, one), counts, rng)
        return c.with_counts(counts)

    @cached_property
    def _items(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct (alternative, chooser) pairs, and each slot's pair (−1 if empty)."""
        trial, slot = np.nonzero(self.choices.offered)
        alternative, chooser = self.choices.menus[trial, slot], self.chooser[trial]
        group, first = group_rows(alternative, chooser)
        item = np.full(self.choices.menus.shape, -1)
        item[trial, slot] = group
        return alternative[first], chooser[first], item

    @cached_property
    def _centre(self) -> np.ndarray:
        assert self.choices.lotteries is not None
        return beliefs.centre(self.choices.lotteries)

    def _eta(
        self, params: Params, worth: np.ndarray, alternative: np.ndarray, chooser: np.ndarray
    ) -> np.ndarray:
        """(pairs, draws): η = ψ·υ."""
        curves, nothing = (np.ascontiguousarray(x.T) for x in unit_range(worth))  # (K, choosers, draws)
        eta = np.zeros((len(alternative), curves.shape[2]))
        stated = self.stated[alternative]
        if (features := self.choices.features) is not None and not stated.all():
            distinct, row = np.unique(alternative[~stated], return_inverse=True)
            psi = beliefs.inferred_beliefs(params["beta"], features[distinct])
            eta[~stated] = (psi[:, row] * curves[:, chooser[~stated]]).sum(axis=0)
        if (lotteries := self.choices.lotteries) is not None and stated.any():
            own, row = self._centre[..., None], alternative
            if parts := self.spec.parts_of(BeliefPart):
                unit = chooser * (self.spec.subjects and self.spec.adjustments_vary)
                row, first = group_rows(alternative, unit)
                own = own[alternative[first]]
                for part in parts:
                    own = part.beliefs(self, params, alternative[first], unit[first], own)
                if lotteries.prizes[0] < 0 and stated.all():  # weights that do not sum to 1
                    eta += (1 - own.sum(axis=1))[row] * nothing[chooser]
            for branch in range(own.shape[1]):
                eta += own[row, branch] * curves[lotteries.branches[alternative, branch], chooser]
        return eta


def draw_counts(p: np.ndarray, answers: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Multinomial counts of `answers` (trials,) from probabilities (draws, trials, slots)."""
    by_slot = p.transpose(2, 1, 0)
    remaining_mass = np.cumsum(by_slot[::-1], axis=0)[::-1]
    counts = np.zeros(by_slot.shape)
    left = np.broadcast_to(answers[:, None], by_slot.shape[1:])
    for slot in range(len(by_slot) - 1):
        share = by_slot[slot] / np.maximum(remaining_mass[slot], _TINY)
        drawn = left * (rng.random(share.shape) < share) if answers.max() == 1 else rng.binomial(left, share)
        counts[slot], left = drawn, left - drawn
    counts[-1] = left
    return counts.transpose(2, 1, 0)
