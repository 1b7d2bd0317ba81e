"""How a parameter is declared, and the parameters that belong to no part."""

from dataclasses import dataclass

import numpy as np

from seusens.model import supports
from seusens.model.priors import HalfNormal, LogNormal, Normal, Prior, width
from seusens.model.supports import Support

Params = dict[str, np.ndarray]
"""Values by parameter name. The first axis runs over draws."""


@dataclass(frozen=True)
class Parameter:
    name: str
    symbol: str  # how a table heads it
    meaning: str
    prior: Prior | None  # None where it hangs on other parameters, or on the design
    support: Support = supports.REAL
    neutral: float | None = None  # the value at which it does nothing
    per_condition: bool = False  # in a joint fit. Its second axis then runs over the conditions
    dims: tuple[str, ...] = ()  # its further axes
    among_subjects: float | None = None  # a large sd on the unbounded scale; by default, its prior's
    sd_degrees: int = 2  # of freedom, in the prior of its sd among subjects

    @property
    def large_sd(self) -> float:
        return self.among_subjects or width(self.prior)


DEFAULT_ALPHA = LogNormal(2.5, 1.5)
SIGMA_PRIOR = HalfNormal(0.3)

ALPHA = Parameter(
    "alpha",
    "α",
    "sensitivity to expected utility",
    DEFAULT_ALPHA,
    supports.NOT_NEGATIVE,
    per_condition=True,
    among_subjects=1,
)
BETA = Parameter(
    "beta", "β", "from features to beliefs", Normal(0, 1), per_condition=True, dims=("consequence", "feature")
)
GAMMA = Parameter("gamma", "γ", "coefficients of log α", None, dims=("term",))
SIGMA = Parameter("sigma", "σ", "sd of log α about its regression", SIGMA_PRIOR, supports.NOT_NEGATIVE)
SUBJECT_SD = Parameter(
    "subject_sd", "subject sd", "sd among subjects", None, supports.NOT_NEGATIVE, dims=("trait",)
)
SUBJECT_EFFECT = Parameter(
    "subject_effect", "subject effect", "departure from the median subject", None, dims=("subject", "trait")
)
FRAME = (ALPHA, BETA, GAMMA, SIGMA, SUBJECT_SD, SUBJECT_EFFECT)


def summary_key(name: str) -> str:
    """What users call a parameter. They know the steps of utility by their sums."""
    return "utilities" if name == "delta" else name
