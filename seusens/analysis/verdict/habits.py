"""Ways of answering that weigh nothing: by position, by id, or by one feature of a lottery."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from seusens.analysis.owners import Owners
from seusens.analysis.predictive.scores import is_best
from seusens.data.choice_set import ChoiceSet
from seusens.data.spelling import natural_order
from seusens.model import beliefs
from seusens.model.rule import Rule

_SHARES = np.linspace(0, 1, 101)
_FEW_PRIZES = 8
_DIGITS = 9


@dataclass(frozen=True, eq=False)
class Habit:
    code: str
    target: str  # the option that it takes, in words
    wanted: np.ndarray  # (trials, slots), with none in a trial where it has no preference

    @classmethod
    def of(cls, code: str, target: str, value: np.ndarray, choices: ChoiceSet, seen: np.ndarray) -> "Habit":
        best = is_best(value, choices.offered)
        return cls(code, target, best & (seen & (best.sum(axis=1) < choices.menu_sizes))[:, None])

    @property
    def trials(self) -> np.ndarray:
        return self.wanted.sum(axis=1) > 0


@dataclass(frozen=True, eq=False)
class Following:
    """Follow the habit with probability `strength`, and otherwise choose at random."""

    habit: Habit
    choices: float  # made where it has a preference
    rate: float  # of choosing its target in those
    chance: float
    strength: float
    evidence: float  # its log-likelihood less that of random choice


def label_ranks(labels: np.ndarray) -> np.ndarray:
    """Each label's place in the order in which a person sorts them: a2 before a10."""
    return np.argsort(natural_order(np.array([str(label).casefold() for label in labels], dtype=object)))


def blind_habits(c: ChoiceSet) -> list[Habit]:
    """Those that never look at what the options offer."""
    place = np.broadcast_to(np.arange(c.menus.shape[1]), c.menus.shape)
    rank, named = label_ranks(c.alternatives)[c.menus], np.full(len(c.menus), c.named)
    return [
        Habit.of("position", "the option shown first", -place, c, c.ordered),
        Habit.of("position", "the option shown last", place, c, c.ordered),
        Habit.of("label_order", "the option with the lowest id", -rank, c, named),
        Habit.of("label_order", "the option with the highest id", rank, c, named),
    ]


def simple_rules(rule: Rule) -> list[Habit]:
    """Those that look at one feature of each lottery. Of rules that agree, the plainest comes first."""
    c = rule.choices
    stated = (rule.stated[c.menus] | ~c.offered).all(axis=1)
    if not stated.any():
        return []
    return [
        Habit.of("simple_rule", target, value.round(_DIGITS), c, stated) for target, value in _features(c)
    ]


def _features(c: ChoiceSet) -> Iterator[tuple[str, np.ndarray]]:
    """Each rule's target, and what it maximises: (trials, slots)."""
    assert c.lotteries is not None
    p, prizes = beliefs.centre(c.lotteries), c.lotteries.prizes
    amounts = prizes[c.lotteries.branches]
    sd = np.sqrt((p * (amounts - (p * amounts).sum(axis=1, keepdims=True)) ** 2).sum(axis=1))
    sd = sd[c.menus] / np.ptp(prizes)
    lowest = np.where(p > 0, amounts, prizes[-1]).min(axis=1)[c.menus]
    highest = np.where(p > 0, amounts, prizes[0]).max(axis=1)[c.menus]

    def chance(event: np.ndarray) -> np.ndarray:
        return (p * event).sum(axis=1)[c.menus]

    def chance_of(prize: np.ndarray) -> np.ndarray:
        return (p[c.menus] * (amounts[c.menus] == prize[:, None, None])).sum(axis=2)

    worst, best = "the least chance of the worst prize", "the greatest chance of the highest prize"
    yield "the safest option", -sd
    yield "the highest prize", highest
    yield "the riskiest option", sd
    yield "the option whose worst prize is best", lowest
    yield worst, -chance(amounts == prizes[0])
    yield best, chance(amounts == prizes[-1])
    yield worst, -chance_of(np.where(c.offered, lowest, np.inf).min(axis=1))
    yield best, chance_of(np.where(c.offered, highest, -np.inf).max(axis=1))
    yield "the least chance of a loss", -chance(amounts < 0)
    yield "the greatest chance of a gain", chance(amounts > 0)
    for prize in prizes[2:-1] if len(prizes) <= _FEW_PRIZES else ():
        yield f"the greatest chance of {prize:g} or more", chance(amounts >= prize)


def strongest(habits: list[Habit], choices: ChoiceSet, owners: Owners) -> list[Following]:
    """For each owner, the habit that best explains their answers, or the first of those that tie."""
    fitted = np.array([_fitted(habit, choices, owners) for habit in habits])
    winners = fitted[:, -1].round(6).argmax(axis=0).tolist()
    return [Following(habits[i], *fitted[i, :, owner].tolist()) for owner, i in enumerate(winners)]


def _fitted(habit: Habit, c: ChoiceSet, owners: Owners) -> np.ndarray:
    """The figures of `Following`: (5, owners)."""
    chance = habit.wanted.sum(axis=1) / c.menu_sizes
    hits, answers = (habit.wanted * c.counts).sum(axis=1), c.answers * habit.trials
    misses, share = np.rint(owners.total(answers - hits)), _SHARES[:, None]
    evidence = xlogy(misses, 1 - share)
    for each in np.unique(chance[habit.trials]):
        evidence += owners.total(hits * (chance == each)) * np.log(1 - share + share / each)
    choices = owners.total(answers)
    rates = owners.total(np.array([hits, chance * answers])) / np.maximum(choices, 1)
    return np.array([choices, *rates, _SHARES[evidence.argmax(axis=0)], evidence.max(axis=0)])
