"""Which parts a model has. The names of these classes' fields are part of the saved format."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seusens.model.parameters import DEFAULT_ALPHA, Parameter
from seusens.model.parts import Kind, cara, crra
from seusens.model.parts.part import PARTS, Part, SensitivityPart, UtilityCurve, UtilityPart
from seusens.model.priors import LogNormal, Normal


@dataclass(frozen=True, eq=False)
class Regression:
    """log α of the conditions ~ normal(matrix @ gamma, sigma), with gamma ~ normal(mean, scale)."""

    formula: str
    terms: tuple[str, ...]  # "Intercept" first
    matrix: np.ndarray  # (conditions, terms)
    mean: np.ndarray
    scale: np.ndarray
    to_user_units: np.ndarray  # to_user_units @ gamma is in the covariates' own units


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
    regression: Regression | None = None
    size_slope: bool = False
    adjustments_vary: bool = False  # among subjects too
    scale: str = "shared"  # the unit of α is the range of all its prizes, or of a "condition" or a "menu"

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
        """With the prior and the support that it has in this model."""
        return replace(declared, prior=part.prior(self, declared), support=part.support(self, declared))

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
        return replace(
            self, adjustments=(), adjustments_vary=False, risky=None, size_slope=False, regression=None
        )

    @property
    def infers_beliefs(self) -> bool:
        return self.beliefs != "stated"

    @property
    def subjects_are_independent(self) -> bool:
        """Given their population, as they are where they share no other parameter."""
        shared = self.parameters_of(SensitivityPart) or (self.adjustments and not self.adjustments_vary)
        return self.subjects and not (shared or self.infers_beliefs or self.regression)

    @property
    def is_m_0(self) -> bool:
        extras = self.adjustments or self.subjects or self.regression or self.size_slope
        return self.beliefs == "inferred" and not extras
