"""The scores of a fit's summary: what is counted from the answers. docs/scores.md explains them."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from seusens.summaries.common import Interval

ScoreName = Literal["captured", "ev_captured", "standard_captured", "dominated", "answered"]

Scores = dict[ScoreName, Interval]
"""Without any score that no menu bears on."""


class ScoreContrast(Interval):
    p_negative: float
    direction: Literal["up", "down", "unclear"]


class ScorePair(ScoreContrast):
    """The score of `a` less that of `b`."""

    a: str
    b: str


class ScoreTrend(TypedDict):
    pairwise: list[ScorePair]
    slope: NotRequired[ScoreContrast]  # if the conditions lie on one numeric covariate


class RequirementOutcome(TypedDict):
    requirement: str
    passed: bool
    failing: list[str]  # the labels of the conditions that do not meet it
    message: str
