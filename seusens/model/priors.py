"""Prior distributions: each draws, gives its log density up to a constant, and prints as it is typed."""

import re
from dataclasses import dataclass
from math import lgamma, log
from statistics import NormalDist
from typing import Generic, TypeVar

import numpy as np

from seusens.errors import InputError
from seusens.model.contrasts import contrasts

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Normal:
    mean: float
    sd: float

    def draw(self, rng: np.random.Generator, shape: Shape) -> np.ndarray:
        return rng.normal(self.mean, self.sd, shape)

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return -0.5 * ((x - self.mean) / self.sd) ** 2 + self.log_constant

    @property
    def log_constant(self) -> float:
        return -log(self.sd)

    def __str__(self) -> str:
        return f"normal({self.mean:g},{self.sd:g})"


@dataclass(frozen=True)
class LogNormal:
    """`mean` and `sd` are those of the logarithm."""

    mean: float
    sd: float

    def draw(self, rng: np.random.Generator, shape: Shape) -> np.ndarray:
        return rng.lognormal(self.mean, self.sd, shape)

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return Normal(self.mean, self.sd).log_density(np.log(x)) - np.log(x)

    @property
    def log_constant(self) -> float:
        return -log(self.sd)

    def quantile(self, p: float) -> float:
        return float(np.exp(NormalDist(self.mean, self.sd).inv_cdf(p)))

    def __str__(self) -> str:
        return f"lognormal({self.mean:g},{self.sd:g})"


@dataclass(frozen=True)
class HalfNormal:
    sd: float

    def draw(self, rng: np.random.Generator, shape: Shape) -> np.ndarray:
        return np.abs(rng.normal(0, self.sd, shape))

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return -0.5 * (x / self.sd) ** 2

    def __str__(self) -> str:
        return f"half-normal({self.sd:g})"


@dataclass(frozen=True)
class Chi:
    """For standard deviations, along the last axis. It keeps off 0, and has a light tail.

    With 2 degrees of freedom it is Rayleigh's, and more hold it closer to its mode.
    """

    modes: tuple[float, ...]
    degrees: tuple[int, ...]

    def draw(self, rng: np.random.Generator, shape: Shape) -> np.ndarray:
        return np.sqrt(rng.chisquare(self.degrees, shape) / np.subtract(self.degrees, 1)) * self.modes

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return np.subtract(self.degrees, 1) * (np.log(x) - 0.5 * (x / self.modes) ** 2)

    def __str__(self) -> str:
        return ", ".join(
            f"rayleigh({mode:g})" if degrees == 2 else f"chi({degrees}) with mode {mode:g}"
            for mode, degrees in zip(self.modes, self.degrees, strict=True)
        )


@dataclass(frozen=True)
class Beta:
    a: float
    b: float

    def draw(self, rng: np.random.Generator, shape: Shape) -> np.ndarray:
        return rng.beta(self.a, self.b, shape)

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return (self.a - 1) * np.log(x) + (self.b - 1) * np.log1p(-x) + self.log_constant

    @property
    def log_constant(self) -> float:
        return lgamma(self.a + self.b) - lgamma(self.a) - lgamma(self.b)

    @property
    def mean(self) -> float:
        return self.a / (self.a + self.b)

    @property
    def sd(self) -> float:
        return float(np.sqrt(self.mean * (1 - self.mean) / (self.a + self.b + 1)))

    def __str__(self) -> str:
        return f"beta({self.a:g},{self.b:g})"


@dataclass(frozen=True)
class Dirichlet:
    """Symmetric, over the last axis."""

    concentration: float

    def draw(self, rng: np.random.Generator, shape: Shape) -> np.ndarray:
        draws = rng.dirichlet(np.full(shape[-1], self.concentration), shape[:-1])
        return np.maximum(draws, np.finfo(float).tiny)

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return (self.concentration - 1) * np.log(np.maximum(x, np.finfo(float).tiny))

    def __str__(self) -> str:
        return f"dirichlet({self.concentration:g})"


Family = TypeVar("Family", Normal, LogNormal, Beta)
"""Their log densities keep every constant that differs within the family, as a mixture needs."""


@dataclass(frozen=True)
class Either(Generic[Family]):
    """A fault is all but absent, or else may be large.

    A prior that is sure of a fault lets it excuse ordinary errors, and α then comes out too high.
    """

    absent: Family
    present: Family
    odds: int = 1  # on its being absent

    def draw(self, rng: np.random.Generator, shape: Shape) -> np.ndarray:
        absent = rng.random(shape) < self.odds / (1 + self.odds)
        return np.where(absent, self.absent.draw(rng, shape), self.present.draw(rng, shape))

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return np.logaddexp(log(self.odds) + self.absent.log_density(x), self.present.log_density(x))

    def __str__(self) -> str:
        return f"{self.absent} or {self.present}, at odds of {self.odds} to 1"


@dataclass(frozen=True)
class Centred:
    """Effects that sum to 0 over the last axis, whose orthonormal contrasts each have the prior `each`."""

    each: Either[Normal] | Normal

    def draw(self, rng: np.random.Generator, shape: Shape) -> np.ndarray:
        return self.each.draw(rng, (*shape[:-1], shape[-1] - 1)) @ contrasts(shape[-1])

    def log_density(self, x: np.ndarray) -> np.ndarray:
        return self.each.log_density(x @ contrasts(x.shape[-1]).T)

    def __str__(self) -> str:
        return f"{self.each}, centred"


Prior = Normal | LogNormal | HalfNormal | Chi | Beta | Dirichlet | Either | Centred


def stan_prior(prior: Prior | None, size: int) -> tuple[str, list[float]]:
    """Its function in stan/functions/priors.stan, and the numbers given to that, for `size` free values."""
    match prior:
        case Normal(mean, sd) | LogNormal(mean, sd):
            return "normal_prior", [mean, sd]
        case Beta(a, b):
            return "beta_prior", [a, b]
        case Dirichlet(concentration):
            return "dirichlet_prior", [concentration, *contrasts(size + 1).ravel()]
        case Either(absent, present, odds):
            (function, first), (_, second) = stan_prior(absent, size), stan_prior(present, size)
            log_ratio = log(odds) + absent.log_constant - present.log_constant
            return f"either_{function}", [*first, *second, log_ratio]
        case Centred(each):
            return stan_prior(each, size)
    raise TypeError(f"A part's parameter cannot have the prior {prior}.")


def if_present(prior: Prior | None) -> Prior | None:
    """Without its chance of a fault that is all but absent."""
    if isinstance(prior, Centred):
        return Centred(prior.each.present if isinstance(prior.each, Either) else prior.each)
    return prior.present if isinstance(prior, Either) else prior


def width(prior: Prior | None) -> float:
    """Its sd or, where a fault may be absent, that of one that is present."""
    if isinstance(prior, Centred | Either):
        return width(prior.each if isinstance(prior, Centred) else prior.present)
    assert isinstance(prior, Normal | LogNormal | HalfNormal | Beta)
    return prior.sd


_LARGEST_PARAMETER = 20


def parse_prior(text: str, family: str, flag: str) -> tuple[float, float]:
    """The two numbers of `family(mean,sd)`."""
    number = r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*"
    match = re.fullmatch(rf"\s*{family}\s*\({number},{number}\)\s*", text, re.IGNORECASE)
    if not match:
        raise InputError(f"{flag} must be {family}(mean,sd), such as '{family}(0,1)', and not {text!r}.")
    mean, sd = map(float, match.groups())
    if not (abs(mean) <= _LARGEST_PARAMETER and 0 < sd <= _LARGEST_PARAMETER):
        scale = " Both are on the log scale." if family == "lognormal" else ""
        raise InputError(
            f"{flag} {text!r} needs a mean within ±{_LARGEST_PARAMETER} and an sd above 0 and at most "
            f"{_LARGEST_PARAMETER}.{scale}"
        )
    return mean, sd
