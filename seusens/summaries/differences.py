"""What differs among the conditions of a fit. docs/output.md explains the keys."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from seusens.summaries.common import Interval


class Difference(TypedDict):
    quantity: str  # its key in a condition, or "reversals"
    a: str
    b: str
    direction: Literal["up", "down"]  # up if it is greater in `a`, or if reversals exceed those among repeats
    values: list[float]  # in `a` and in `b`; or the rates of reversals between them and among repeats
    p_value: float  # Holm's, which allows for all the comparisons
    reliable: bool
    prize: NotRequired[float]  # whose utility it is, as `a` offers it


class Reversals(TypedDict):
    """How often two answers by one chooser to one problem differ."""

    a: str
    b: str
    n_problems: int
    between: Interval  # where one is from each condition
    among_repeats: NotRequired[Interval]  # where both are from the same one
    excess: NotRequired[Interval]


class Differences(TypedDict, total=False):
    """All present with two or more conditions."""

    differences: list[Difference]
    compared: dict[str, int]  # by quantity, how many comparisons were made
    reversals: list[Reversals]
