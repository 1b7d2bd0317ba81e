"""What the sections are made of: pairs of options, and the random numbers that vary them by form."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from seusens.exact.lotteries import Lottery

Item = TypeVar("Item")

PRIZES = (0, 10, 50, 60, 90, 100)
"""Every section ends in one of these, so a free utility for each covers any attitude to risk."""


@dataclass(frozen=True)
class Offer:
    role: str  # such as "safer" or "buy"
    lottery: Lottery
    text: str | None = None  # where the lottery's own words would give the answer away
    leeway: float = 0  # each chance is known only to within this, either way


@dataclass(frozen=True)
class Problem:
    """The section's tests count how often `marked` is taken."""

    marked: Offer
    other: Offer
    situation: str = ""
    wording: str = "percentages"

    @property
    def offers(self) -> tuple[Offer, Offer]:
        return self.marked, self.other


Group = dict[str, Problem]
"""Problems that are compared with one another, by kind. All groups of a section have the same kinds."""


def in_percent(chances: Mapping[int, int]) -> Lottery:
    return Lottery({prize: percent / 100 for prize, percent in chances.items()})


class Dice:
    """Built on `random()` alone, the one method whose sequence Python promises to keep in every release."""

    def __init__(self, seed: str) -> None:
        self._next = random.Random(seed).random

    def between(self, least: int, most: int) -> int:
        return least + int(self._next() * (most - least + 1))

    def near(self, centre: int, within: int = 2) -> int:
        return self.between(centre - within, centre + within)

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._next())

    def one_of(self, items: Sequence[Item]) -> Item:
        return items[self.between(0, len(items) - 1)]
