"""Whose worst and best prize are 0 and 1. That range is the unit of α."""

from dataclasses import replace

import numpy as np

from seusens.data.choice_set import ChoiceSet, Lotteries
from seusens.errors import InputError

SCALES = ("condition", "shared", "menu")
_ALL_BUT = 0.9  # of the run's range. Prizes that were drawn at random seldom reach the very same ends


def prizes_offered(lotteries: Lotteries) -> np.ndarray:
    """Their indices, ascending."""
    return np.unique(lotteries.branches[lotteries.p_high > 0])


def ranges_differ(conditions: tuple[ChoiceSet, ...]) -> bool:
    shares = []
    for choices in conditions:
        lotteries = choices.lotteries
        assert lotteries is not None
        spread = np.ptp(lotteries.prizes[prizes_offered(lotteries)])
        if not spread:
            raise InputError(
                f"Condition {choices.label!r} has a single prize, so all its options have the same expected "
                "utility. Leave it out with --where."
            )
        shares.append(spread / np.ptp(lotteries.prizes))
    return bool(min(shares) < _ALL_BUT)


def with_own_prizes(choices: ChoiceSet) -> ChoiceSet:
    """As if the condition had been read alone."""
    lotteries = choices.lotteries
    assert lotteries is not None
    own = prizes_offered(lotteries)
    branches = np.searchsorted(own, lotteries.branches).clip(max=len(own) - 1)
    return replace(choices, lotteries=replace(lotteries, prizes=lotteries.prizes[own], branches=branches))


def extremes(choices: ChoiceSet, scale: str) -> np.ndarray:
    """(trials, 2): the indices of the worst and the best prize that set each trial's unit."""
    lotteries = choices.lotteries
    assert lotteries is not None
    whole = [0, len(lotteries.prizes) - 1]
    if scale != "menu":
        ends = prizes_offered(lotteries)[[0, -1]] if scale == "condition" else whole
        return np.tile(ends, (len(choices.menus), 1))
    menus = np.where(choices.offered, choices.menus, choices.menus[:, :1])
    possible = lotteries.p_high > 0
    worst = np.where(possible, lotteries.branches, whole[1]).min(axis=1)[menus].min(axis=1)
    best = np.where(possible, lotteries.branches, 0).max(axis=1)[menus].max(axis=1)
    return np.where((worst < best)[:, None], np.column_stack([worst, best]), whole)  # any unit suits a tie
