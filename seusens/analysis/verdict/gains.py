"""How much expected utility the first answers gain over random choice, and whether that could be luck."""

from dataclasses import dataclass

import numpy as np

from seusens.analysis.owners import Owners
from seusens.analysis.predictive.direction import DirectionCheck
from seusens.analysis.predictive.scores import Fitted, fitted_blocks
from seusens.data.choice_set import ChoiceSet
from seusens.model.grouping import FRESH, group_rows
from seusens.model.parameters import Params
from seusens.model.rule import Rule, thinned

_DRAWS = 50
_TINY = 1e-12


@dataclass(frozen=True)
class Gain:
    """As a share of what is attainable."""

    share: float
    bound: float  # that the share, or its negative, is surely under
    p_above: float  # that random choice gains as much
    p_below: float
    z_shuffled: float  # against the same favourites, dealt to the alternatives at random
    z_unexplained: float  # against what the model leaves unexplained of each alternative's appeal
    has_favourites: bool  # whether some alternatives are chosen far more than random choice would


class _Offers:
    """Totals for each pair of an owner and an alternative that they were offered."""

    def __init__(self, choices: ChoiceSet, owners: Owners) -> None:
        self._offered, owner = choices.offered, np.repeat(owners.index, choices.menu_sizes)
        self._pair, first = group_rows(owner, choices.menus[choices.offered])
        self.owners = Owners(owner[first], owners.count)

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._pair, values[self._offered])

    def norm(self, totals: np.ndarray) -> np.ndarray:
        return np.maximum(np.sqrt(self.owners.total(totals**2)), _TINY)


def gains_of(rule: Rule, params: Params, owners: Owners) -> list[Gain]:
    """For each owner, on stated lotteries where there are any. `rule` should be merged."""
    c, check, offers = rule.choices, DirectionCheck(rule, owners), _Offers(rule.choices, owners)
    gain, p, draws = np.zeros(c.menus.shape), np.zeros(c.menus.shape), 0
    for fitted in fitted_blocks(rule, thinned(params, _DRAWS)):
        stated = rule.as_stated(fitted.params)
        standard = fitted if stated is fitted.params else Fitted(rule, stated)
        check.add(standard)
        gain += check.gains(standard).sum(axis=0)
        p += fitted.p.sum(axis=0)
        draws += len(fitted.p)
    gain /= draws
    bound = _bound(c, gain * check.judged[:, None], owners)
    gain, asked = gain * check.used[:, None], c.answers[:, None] * check.used[:, None]

    times = offers.total(asked * c.offered)
    weight = 1 / np.sqrt(np.maximum(times, 1))
    appeal = offers.total(c.counts * check.used[:, None] - asked / c.menu_sizes[:, None]) * weight
    merit = offers.total(gain * asked) * weight
    correlation = offers.owners.total(appeal * merit) / (offers.norm(appeal) * offers.norm(merit))
    z_shuffled = correlation * np.sqrt(np.maximum(offers.owners.total(times > 0) - 1, 0))
    missed = offers.norm(offers.total((c.counts - p / draws * asked) * gain))
    gains = check.means()
    share = gains.total / np.maximum(gains.attainable, _TINY)
    figures = (share, bound, gains.p_above, gains.p_below, z_shuffled, gains.total / missed)
    return list(map(Gain, *(each.tolist() for each in (*figures, _has_favourites(rule, offers)))))


def _bound(c: ChoiceSet, gain: np.ndarray, owners: Owners) -> np.ndarray:
    """Two standard errors beyond the share. Repeats count as far as their answers differ."""
    problem, first = group_rows(owners.index, c.problem)
    by_problem = np.bincount(problem, (gain * c.counts).sum(axis=1))
    total, squares = Owners(owners.index[first], owners.count).total(np.array([by_problem, by_problem**2]))
    at_random = owners.total((gain**2).sum(axis=1) / c.menu_sizes * c.answers)
    error = np.sqrt(np.maximum(squares, at_random))
    return (abs(total) + 2 * error) / np.maximum(owners.total(gain.max(axis=1) * c.answers), _TINY)


def _has_favourites(rule: Rule, offers: _Offers) -> np.ndarray:
    c, fresh = rule.choices, (rule.first_answer == FRESH)[:, None]
    chance = c.offered / c.menu_sizes[:, None]
    expected = chance * c.answers[:, None] * fresh
    excess, variance = offers.total(c.counts * fresh - expected), offers.total(expected * (1 - chance))
    squares, terms = offers.owners.total(np.array([excess**2 / np.maximum(variance, _TINY), variance > 0]))
    # In pairs, the two options' terms are one, which doubles the variance of the sum.
    return squares > terms + 5 * np.sqrt(4 * terms)
