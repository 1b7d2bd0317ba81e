"""Lotteries in plain English. Every wording states the same distribution of final prizes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from seusens.study_file.design_tables import Branch
from seusens.study_file.style import Style

Lottery = tuple[Branch, ...]

_NOISE = 1e-12
_LARGEST_ODD_TOTAL = 1000  # as in "1 of 3 cases"


def describe_menu(
    lotteries: Collection[Lottery], style: Style, prize: Callable[[str], str]
) -> dict[Lottery, str]:
    """The options of a menu share their endowment and their number of cases, so neither tells them apart."""
    branches = [branch for lottery in lotteries for branch in lottery]
    words = _Words(
        prize,
        style.outcome_order,
        endowment=max([0, *(each.outcome for each in branches)]) if style.wording == "losses" else 0,
        cases=_cases([p for each in branches for p in each[1:]]) if style.wording == "frequencies" else None,
    )
    describe = words.in_two_stages if style.wording == "two_stage" else words.in_one_stage
    return {lottery: describe(lottery) for lottery in lotteries}


@dataclass(frozen=True)
class _Words:
    prize: Callable[[str], str]
    order: str
    endowment: float
    cases: int | None

    def in_one_stage(self, lottery: Sequence[Branch]) -> str:
        """For example "30% chance of winning $10; 70% chance of nothing"."""
        branches = sorted(lottery, reverse=self.order != "worst_first")
        if self.order == "likeliest_first":
            branches.sort(key=lambda branch: -round(branch.p_low + branch.p_high, 12))
        text = "; ".join(map(self._branch, branches))
        return (
            f"you are given {self._amount(self.endowment)}, and then face: {text}" if self.endowment else text
        )

    def in_two_stages(self, lottery: Lottery) -> str:
        """A coin leads to the better or the worse half of the distribution, so every chance stays exact."""
        if len(lottery) == 1 or any(low != high for _, low, high in lottery):
            return self.in_one_stage(lottery)
        outcomes, chances, _ = zip(*sorted(lottery, reverse=True), strict=True)
        better = np.diff(np.minimum(np.cumsum([0, *chances]), 0.5))
        halves = [
            self.in_one_stage(
                [Branch(x, p, p) for x, p in zip(outcomes, 2 * half, strict=True) if p > _NOISE]
            )
            for half in (better, np.subtract(chances, better))
        ]
        heads, tails = halves[::-1] if self.order == "worst_first" else halves
        return f"a fair coin is tossed. On heads: {heads}. On tails: {tails}"

    def _branch(self, branch: Branch) -> str:
        change, low, high = branch.outcome - self.endowment, branch.p_low, branch.p_high
        if change:
            event = f"{'winning' if change > 0 else 'losing'} {self._amount(change)}"
        else:
            event = "losing nothing" if self.endowment else "nothing"
        if self.cases is None:
            if low == high:
                return f"{_percent(low)} chance of {event}"
            return f"unknown chance, between {_percent(low)} and {_percent(high)}, of {event}"
        fewest, most = round(low * self.cases), round(high * self.cases)
        count = fewest if low == high else f"an unknown number, between {fewest} and {most},"
        return f"{event} in {count} out of {self.cases} cases"

    def _amount(self, value: float) -> str:
        return self.prize(np.format_float_positional(abs(value), 12, fractional=False, trim="-"))


def _cases(chances: list[float]) -> int:
    """The plainest total that makes every count whole, or else one as exact as a percentage."""
    digits = 2 + max([2, *map(_decimals, chances)])
    totals = np.array([*(10**k for k in range(2, digits + 1)), *range(2, _LARGEST_ODD_TOTAL)])
    counts = np.outer(totals, chances)
    slack = np.minimum(1e-6, 1e-3 * np.minimum(chances, np.subtract(1, chances))) + _NOISE  # 0.333333 is 1/3
    whole = (np.abs(counts - counts.round()) <= np.outer(totals, slack)).all(axis=1)
    return int(totals[whole.argmax()]) if whole.any() else 10**digits


def _percent(p: float) -> str:
    return np.format_float_positional(100 * p, _decimals(p), trim="-") + "%"


def _decimals(p: float) -> int:
    """Of a percentage: two, or as many as keep a small chance from 0% and a large one from 100%."""
    rarer = min(p, 1 - p)
    return max(2, -int(np.floor(np.log10(100 * rarer))) + 1) if rarer > _NOISE else 0
