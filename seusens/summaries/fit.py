"""The summary of `seusens fit`. docs/output.md explains its keys."""

from collections.abc import Sequence
from typing import Literal, NotRequired, final

from typing_extensions import TypedDict

from seusens.summaries.common import (
    Band,
    CheckSummary,
    Estimate,
    GapCurve,
    Interval,
    Saved,
    Sensitivity,
    VerdictSummary,
)
from seusens.summaries.differences import Differences
from seusens.summaries.scores import RequirementOutcome, ScoreName, Scores, ScoreTrend

Direction = Literal["up", "down", "unclear"]


class UtilityIntervals(Band):
    reliable: bool
    rough: NotRequired[bool]


class UtilityCurve(Band):
    amount: list[float]


class Alternative(TypedDict):
    label: str
    eta: Interval
    offered: int
    chosen: float
    certainty_equivalent: NotRequired[Interval]
    expected_value: NotRequired[float]


class Preferences(TypedDict):
    utilities: list[float]
    utility_intervals: UtilityIntervals
    utility_curve: NotRequired[UtilityCurve]
    alternatives: list[Alternative]
    n_alternatives: int


class Individual(TypedDict):
    """With an interval for each other parameter that varies by subject: see `parameters_in`."""

    label: str
    n_choices: int
    reliable: bool
    alpha: Interval
    utilities: NotRequired[Band]
    verdict: NotRequired[VerdictSummary]


class Subjects(TypedDict):
    sd: dict[str, Estimate]
    individuals: list[Individual]
    verdicts: NotRequired[dict[str, int]]  # how many have each code


class LooSummary(TypedDict):
    elpd: float
    se: float
    p_loo: float
    n: int
    n_high_pareto_k: int
    pareto_k_limit: float
    max_pareto_k: float | None


class PriorSensitivity(TypedDict):
    prior: float | None
    likelihood: float | None
    contraction: float
    diagnosis: str


class MixingSummary(TypedDict):
    rhat: float | None
    ess_bulk: float | None
    ess_tail: float | None
    reliable: bool


class IntegrationSummary(TypedDict):
    points: int
    errors: dict[str, float]
    distortion: float


class DiagnosticsSummary(TypedDict):
    converged: bool
    problems: list[str]
    chains: int
    draws: int
    divergences: int
    at_depth_limit: int
    ebfmi: float | None
    steps: list[str]
    parameters: dict[str, MixingSummary]
    integration: NotRequired[IntegrationSummary]


class AlphaPrior(TypedDict):
    log_mean: float
    log_sd: float


class Density(TypedDict):
    x: list[float]
    density: list[float]


class ModelFit(Sensitivity, Preferences):
    """One model of one condition, with an estimate of each of its parts' parameters: see `parameters_in`."""

    probability_weight: NotRequired[float]  # the sampled answers that a row of choice probabilities is worth
    lost_utility: NotRequired[dict[str, Interval]]
    subjects: NotRequired[Subjects]
    checks: list[CheckSummary]
    loo: LooSummary
    prior_sensitivity: PriorSensitivity
    diagnostics: DiagnosticsSummary
    alpha_prior: AlphaPrior
    alpha_density: Density
    gap_curve: GapCurve
    draws: str


class SaturationSummary(TypedDict):
    rank: int
    consequences: int
    alternatives: int
    saturated: bool


class Condition(ModelFit):
    """Its own results are the plain model's."""

    label: str
    covariates: dict[str, str | float]
    n_choices: int
    n_missing: int
    n_problems: int
    n_subjects: int
    scores: NotRequired[Scores]  # by the leading model's utility
    verdict: VerdictSummary
    prizes: NotRequired[list[float]]  # those of its `utilities`
    design: NotRequired[SaturationSummary]
    adjusted: NotRequired[ModelFit]


class Jackknife(TypedDict):
    se: float
    q05: float
    q95: float


class Contrast(Interval):
    p_negative: float
    by_problem: Jackknife


class Coefficient(Contrast):
    term: str
    direction: Direction
    prize: NotRequired[float]  # for ordered utilities, the one at which the curve bends


class RegressionSummary(TypedDict):
    formula: str
    reliable: bool
    coefficients: list[Coefficient]
    sigma: NotRequired[Estimate]
    # Version 0.1.0 had none of these.
    model: NotRequired[str]
    link: NotRequired[str]
    references: NotRequired[dict[str, str]]


class Pair(TypedDict):
    a: str
    b: str
    p_greater: float
    ratio: Interval
    direction: Direction


class Slope(TypedDict, total=False):
    """All present if the conditions lie on one numeric covariate."""

    covariate: str
    slope: Interval
    p_negative: float
    log_slope: Contrast
    direction: Direction
    p_monotone_decreasing: float
    p_monotone_increasing: float


class Trend(Slope):
    reliable: bool
    pairwise: list[Pair]
    regression: NotRequired[RegressionSummary]
    adjusted: NotRequired["Trend"]


class ModelSummary(TypedDict):
    name: str
    beliefs: str
    consequences: int
    prizes: list[float] | None
    scale: NotRequired[str]
    features: list[str]
    standardised: bool
    utility: str
    loss_aversion: bool
    alpha_prior: str
    priors: dict[str, str]
    adjustments: list[str]
    subjects: bool
    adjustments_vary: NotRequired[bool]
    formula: str | None  # α's
    formulas: NotRequired[dict[str, str]]  # every one, by its parameter


class Finding(TypedDict):
    code: str
    message: str
    conditions: list[str]


@final
class ControlScore(Sensitivity):
    name: str
    description: str
    verdict: VerdictSummary
    adjusted: NotRequired[Sensitivity]
    identified: bool


@final
class FailedControl(TypedDict):
    name: str
    description: str
    error: str


class PlanSummary(Differences):
    """The plain and the adjusted model, under one source of beliefs."""

    model: ModelSummary
    leading: Literal["plain", "adjusted"]
    passed: bool
    conditions: list[Condition]
    trend: NotRequired[Trend]
    regressions: NotRequired[dict[str, RegressionSummary]]
    score_trends: NotRequired[dict[ScoreName, ScoreTrend]]
    standard: NotRequired[str]
    findings: list[Finding]
    controls: NotRequired[list[ControlScore | FailedControl]]


def leading_fit(plan: PlanSummary, condition: Condition) -> ModelFit:
    return condition["adjusted"] if plan["leading"] == "adjusted" else condition


class MainResults(PlanSummary):
    by: list[str]
    requirements: NotRequired[list[RequirementOutcome]]


class RowCounts(TypedDict):
    total: int
    answered: int
    missing: int
    skipped: dict[str, int]


class InputAccount(TypedDict):
    rows: RowCounts
    trials: RowCounts | None
    choices: int
    subjects: int | None
    used: list[str]
    unused: list[str]
    assumed: list[str]
    lines: list[str]


class Missing(TypedDict):
    labels: Sequence[str]
    missing: Sequence[int]
    trials: Sequence[int]
    p_value: float | None


class AnalysisSummary(MainResults):
    input: NotRequired[InputAccount | None]
    inferred: NotRequired[PlanSummary]
    missing: Missing
    notes: list[str]


class Timing(TypedDict):
    sampling_cpu_seconds: float
    wall_seconds: float


class FitSummary(AnalysisSummary, Saved):
    command: Literal["fit"]
    title: str | None
    timing: Timing
    fits: NotRequired[list[list[int]]]  # the role of each saved posterior
