"""The summary of `seusens compare`."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from seusens.summaries.common import Interval, Saved, Sensitivity, VerdictSummary
from seusens.summaries.fit import Finding
from seusens.summaries.scores import ScorePair, Scores


class ModelScore(TypedDict):
    name: str
    converged: bool
    elpd: float
    se: float
    elpd_difference: float
    difference_se: float
    worse: bool
    p_loo: float | None
    n_high_pareto_k: int
    max_pareto_k: float | None
    reliable: bool


class ModelOrder(TypedDict):
    n_problems: int
    models: list[ModelScore]  # best first
    best: str | None  # None unless one is clear
    reliable: bool
    message: str


class ModelComparison(ModelOrder):
    data: str
    whole: bool
    n_choices: int


class RankedChooser(Sensitivity):
    name: str
    run: str
    condition: str
    n_choices: int
    scores: NotRequired[Scores]
    ranked_score: NotRequired[Interval]  # on the problems that all the ranked choosers answered
    lost_utility: NotRequired[dict[str, Interval]]
    failed_checks: list[str]
    verdict: VerdictSummary
    reason: NotRequired[str]  # for having no rank
    rank: int | None
    rank_q05: int | None
    rank_q95: int | None
    p_above_next: float | None


class Overall(ScorePair):
    """The mean over `conditions` of the difference in the score, or in log α."""

    column: str | None  # whose levels `a` and `b` are. None if they are runs.
    conditions: list[str]
    message: str


class Ranking(TypedDict):
    """A comparison that version 0.1.0 saved ranks by α, and lists the unranked among `choosers`."""

    runs: list[str]
    rank_by: NotRequired[str]
    model: str
    choosers: list[RankedChooser]
    unranked: NotRequired[list[RankedChooser]]
    overall: NotRequired[list[Overall]]
    message: str
    cautions: list[str]


class Rankings(TypedDict):
    rankings: list[Ranking]  # one by a score, and one for each scale of α
    not_comparable: list[str]  # how the scales differ


class RunFinding(Finding):
    run: str


class CompareSummary(Rankings, Saved):
    command: Literal["compare"]
    folds: int
    comparisons: list[ModelComparison]
    theories: NotRequired[list[ModelComparison]]
    findings: NotRequired[list[RunFinding]]  # of the fits
