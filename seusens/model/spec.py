"""Which parts a model has. The names of these classes' fields are part of the saved format."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from seusens.model.parameters import DEFAULT_ALPHA, Parameter, summary_key
from seusens.model.parts import Kind, cara, crra
from seusens.model.parts.part import PARTS, Adjustment, Part, SensitivityPart, UtilityCurve, UtilityPart
from seusens.model.priors import LogNormal, Normal


@dataclass(frozen=True, eq=False)
class Regression:
    """A parameter, on its unbounded scale, as a linear function of covariates.

    log α of the conditions is matrix @ gamma, with gamma ~ normal(mean, scale). Any other parameter is its
    own intercept, and has `Spec.slopes` for the other terms.
    """

    formula: str
    terms: tuple[str, ...]  # "Intercept" first
    matrix: np.ndarray  # (conditions, terms)
    mean: np.ndarray
    scale: np.ndarray
    to_user_units: np.ndarray  # to_user_units @ gamma is in the covariates' own units
    parameter: str = "alpha"
    scatter: bool = True  # whether conditions depart from it, normally with sd sigma
    departures: np.ndarray | None = None  # (conditions, subjects, terms): each one's row, less the matrix's
    references: dict[str, str] = field(default_factory=dict)  # the level that each category is set against

    @property
    def of_conditions(self) -> np.ndarray:
        """(terms,) whether each is the same for all the subjects of a condition."""
        if self.departures is None:
            return np.ones(len(self.terms), bool)
        return np.abs(self.departures).sum(axis=(0, 1)) == 0

    def rows(self, condition: np.ndarray, subject: np.ndarray) -> np.ndarray:
        """(members, terms)"""
        return self.matrix[condition] + (
            0 if self.departures is None else self.departures[condition, subject]
        )


@dataclass(frozen=True)
class Spec:
    """A model apart from its data. With `beliefs="both"`, an alternative's lottery is used if it has one."""

    name: str = "default"
    beliefs: str = "inferred"  # "inferred", "stated" or "both"
    consequences: int = 3  # K; with stated beliefs, the number of prizes
    alpha_prior: LogNormal = DEFAULT_ALPHA
    utility: str = "ordered"
    concentration: float = 1.0
    rho_prior: LogNormal | Normal = crra.RHO
    risk_aversion_prior: Normal = cara.RISK_AVERSION
    loss_aversion: bool = False
    risky: str | None = None  # stated beliefs have their own sensitivity: "omega", or "kappa" times α
    adjustments: tuple[str, ...] = ()
    subjects: bool = False  # partial pooling of log α and the utility parameters
    regression: Regression | None = None  # of α. Every joint fit has one
    size_slope: bool = False
    adjustments_vary: bool = False  # among subjects too
    scale: str = "shared"  # the unit of α is the range of all its prizes, or of a "condition" or a "menu"
    regressions: tuple[Regression, ...] = ()  # of the parts' parameters
    separate_groups: bool = False  # in a joint fit, each subject is in one of a few conditions

    def __post_init__(self) -> None:
        # Found now, so that they travel with the spec to a worker, which then imports them.
        _ = self.parts

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        names = (
            *["size_slope"] * self.size_slope,
            *filter(None, [self.risky, self.utility]),
            *["scale"] * (self.scale != "shared"),
            *["loss_aversion"] * self.loss_aversion,
            *self.adjustments,
        )
        return tuple(PARTS[name] for name in names)

    def parts_of(self, kind: type[Kind]) -> list[Kind]:
        return [part for part in self.parts if isinstance(part, kind)]

    @property
    def curve(self) -> UtilityCurve:
        return self.parts_of(UtilityCurve)[0]

    def parameter(self, part: Part, declared: Parameter) -> Parameter:
        """As it is in this model. Under a formula it is one intercept, and no condition has its own."""
        return replace(
            declared,
            prior=part.prior(self, declared),
            support=part.support(self, declared),
            per_condition=declared.per_condition and declared.name not in self.regressed,
        )

    @cached_property
    def regressed(self) -> dict[str, Regression]:
        return {each.parameter: each for each in self.regressions}

    @property
    def formulas(self) -> dict[str, str]:
        """By the names that users know."""
        every = filter(None, (self.regression, *self.regressions))
        return {summary_key(each.parameter): each.formula for each in every if each.formula}

    @cached_property
    def slopes(self) -> dict[str, Parameter]:
        """By the parameter that they move: for each term but the intercept, one for each free entry."""
        return {
            each.name: Parameter(
                f"{each.name}_slopes",
                f"slopes of {each.symbol}",
                "coefficients of its formula",
                Normal(0, each.large_sd),
                dims=(f"{each.name}_term",),
            )
            for each in self.parameters_of(Part)
            if each.name in self.regressed
        }

    @property
    def adjusts_by_covariates(self) -> bool:
        """Whether an adjustment follows a covariate of subjects, so that they must differ in it."""
        regressions = (self.regressed.get(each.name) for each in self.parameters_of(Adjustment))
        return any(each and each.departures is not None for each in regressions)

    @property
    def unregressed(self) -> "Spec":
        return replace(self, regression=None, regressions=(), separate_groups=False)

    def parameters_of(self, kind: type[Part]) -> list[Parameter]:
        return [self.parameter(part, each) for part in self.parts_of(kind) for each in part.parameters]

    @cached_property
    def traits(self) -> dict[Parameter, list[int]]:
        """The utility's parameters, and where each stands among the traits."""
        traits, start = {}, 0
        for parameter in self.parameters_of(UtilityPart):
            size = self.consequences - 1 - parameter.support.lost if parameter.dims else 1
            traits[parameter], start = list(range(start, start + size)), start + size
        return traits

    @property
    def plain(self) -> "Spec":
        """With nothing but its beliefs, its utility, its scale and its subjects."""
        return replace(self.unregressed, adjustments=(), adjustments_vary=False, risky=None, size_slope=False)

    @property
    def infers_beliefs(self) -> bool:
        return self.beliefs != "stated"

    @property
    def subjects_are_independent(self) -> bool:
        """Given their population, as they are where they share no other parameter."""
        shared = self.parameters_of(SensitivityPart) or (self.adjustments and not self.adjustments_vary)
        linked = self.regression and (self.regression.scatter or not self.separate_groups)
        return self.subjects and not (shared or self.infers_beliefs or linked)

    @property
    def is_m_0(self) -> bool:
        extras = self.adjustments or self.subjects or self.regression or self.size_slope
        return self.beliefs == "inferred" and not extras
