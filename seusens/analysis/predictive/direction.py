"""Whether choices among stated lotteries run against expected utility, which no α above 0 can describe."""

from typing import NamedTuple

import numpy as np

from seusens.analysis.owners import Owners
from seusens.analysis.predictive.check import LEVEL, Check
from seusens.analysis.predictive.scores import Fitted
from seusens.analysis.predictive.tails import Moments
from seusens.model.grouping import FRESH
from seusens.model.rule import Rule

_ADVICE = (
    " They run against expected utility, so α means nothing here. Check that `chosen` marks the option "
    "taken, and that the outcomes are gains and not costs."
)


class Gains(NamedTuple):
    """Of expected utility over random choice. The tails are those of random choice. Each is (owners,)."""

    p_above: np.ndarray
    p_below: np.ndarray
    total: np.ndarray
    expected: np.ndarray
    attainable: np.ndarray


class DirectionCheck:
    """Holds first answers to random choice, the worst that the model allows: on lotteries alone, if any."""

    def __init__(self, rule: Rule, owners: Owners) -> None:
        c = self._choices = rule.choices
        self._owners = owners
        stated = (rule.stated[c.menus] | ~c.offered).all(axis=1)
        self.applies = bool(stated.any())
        self.judged = stated | (not self.applies)
        self.used = self.judged & (rule.first_answer == FRESH)
        self._chance = c.offered / c.menu_sizes[:, None]
        self._blocks: list[np.ndarray] = []

    def gains(self, fitted: Fitted) -> np.ndarray:
        return (fitted.eta - (fitted.eta * self._chance).sum(axis=2, keepdims=True)) * self._choices.offered

    def add(self, fitted: Fitted) -> None:
        gain, answers = self.gains(fitted), self._choices.answers * self.used
        chosen = np.einsum("dts,ts->dt", gain, self._choices.counts * self.used[:, None])
        by_trial = (chosen, (gain * fitted.p).sum(axis=2) * answers, gain.max(axis=2) * answers)
        total, expected, attainable = map(self._owners.total, by_trial)
        moments = Moments.by_owner(gain, self._chance * answers[:, None], self._owners)
        self._blocks.append(np.array([*moments.tails(total), total, expected, attainable]))

    def means(self) -> Gains:
        return Gains(*np.concatenate(self._blocks, axis=1).mean(axis=1))

    def result(self) -> Check:
        gains = self.means()
        seen, expected = (
            x.item() / max(gains.attainable.item(), 1e-12) for x in (gains.total, gains.expected)
        )
        p_value = gains.p_below.item()
        passed = p_value >= LEVEL
        message = (
            f"First answers gain {'more' if seen > 0 else 'no more'} expected utility than random ones, "
            f"where the model expects at least as much.{'' if passed else _ADVICE}"
        )
        return Check("against_utility", passed, p_value, message, seen, expected)
