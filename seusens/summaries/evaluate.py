"""The summary of `seusens evaluate`, and of `seusens compare` on its runs. docs/evaluate.md explains it."""

from typing import Any, Literal

from typing_extensions import TypedDict

from seusens.summaries.common import Alpha, Interval, Saved
from seusens.summaries.scores import RequirementOutcome, ScoreName, ScorePair, Scores
from seusens.summaries.study import ArmUsage


class Battery(TypedDict):
    name: str
    version: int
    form: int | None  # None where runs of several forms are joined
    sections: list[str]
    questions: int  # to each arm


class Example(TypedDict):
    trial: str
    prompt: str
    reply: str
    took: str  # the label


class SectionResult(TypedDict):
    score: Interval | None  # `captured` on its questions. None if no answer bears on it
    expected: float | None  # the score that its own model predicts
    answered: float
    flagged: bool
    code: str  # the fault's, or "passed" or "untested"
    message: str
    p_value: float | None
    examples: list[Example]


class ByProblem(TypedDict):
    """A score's two sums, from which a later `compare` can pair this arm with another."""

    problems: list[str]
    earned: list[float]
    possible: list[float]
    by_draw: list[float]  # the score, under draws of the utility


class ArmResult(TypedDict):
    label: str
    form: int
    settings: dict[str, Any]  # of the request and the prompt
    scores: Scores
    doubt: str | None  # why `captured` cannot be ranked
    flags: list[str]  # the flagged sections, the strongest evidence first
    sections: dict[str, SectionResult]
    alpha: Alpha | None
    utility: dict[str, float]  # the median, by prize
    by_problem: dict[ScoreName, ByProblem]


class RankedArm(ArmResult):
    rank: int | None


class ArmDifference(ScorePair):
    score: ScoreName


class EvaluationSummary(Saved):
    command: Literal["evaluate"]
    title: str | None
    battery: Battery
    passed: bool  # no arm is flagged or in doubt
    arms: list[RankedArm]  # best first. Empty while questions are still to ask
    differences: list[ArmDifference]
    standard: str | None
    requirements: list[RequirementOutcome]
    usage: list[ArmUsage]  # empty where runs are joined
    notes: list[str]
