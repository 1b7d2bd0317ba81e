"""Whether subjects are one normal population, or two kinds.

A subject's draws, divided by the population's density, trace their own likelihood. So any other shape of
population can be scored from the draws alone, with no pass over the answers.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr
from scipy.stats import chi2

from seusens.analysis.predictive.check import LEVEL, Check
from seusens.model.parameters import Parameter, Params
from seusens.model.rule import Rule, thinned
from seusens.model.subjects import columns_in

FEWEST_SUBJECTS = 8
_DRAWS = 2000
_BINS = 40
_REACH = 3.5  # sds of the population. Draws beyond it are too rare to weigh
_SMALLER_KIND = 0.15  # any fewer are outliers
_ONE_HUMP, _TWO_HUMPS = (0.0, 2.5), (3.0, 20.0)  # the gap between the kinds, in sds within a kind
_NOISE = 0.01  # of log-likelihood for each subject, which the draws' own error could give


class _Mixture(NamedTuple):
    """Two normals of one width, in units of the fitted population."""

    mean: float
    log_sd: float
    upper_share: float
    gap: float

    @property
    def within(self) -> float:
        return float(
            np.exp(self.log_sd) / np.sqrt(1 + self.gap**2 * self.upper_share * (1 - self.upper_share))
        )

    @property
    def centres(self) -> np.ndarray:
        return self.mean + self.gap * self.within * (np.array([0, 1]) - self.upper_share)

    def mass(self, edges: np.ndarray) -> np.ndarray:
        lower, upper = ndtr((edges - self.centres[:, None]) / self.within)
        return np.diff(lower + self.upper_share * (upper - lower))


class _Split(NamedTuple):
    gain: float  # of log-likelihood, over the best population with one hump
    words: str


def two_kinds_check(rule: Rule, params: Params) -> list[Check]:
    """One check, if there are enough subjects. The trait that splits best decides."""
    present = np.unique(rule.choices.subject)
    if not rule.spec.subjects or len(present) < FEWEST_SUBJECTS or len(params["alpha"]) < _BINS:
        return []
    splits = list(_splits(rule, thinned(params, _DRAWS), present))
    # α, which comes first, has half of the level, and the other traits share the rest.
    corrections = [min(2, len(splits)), *[2 * (len(splits) - 1)] * (len(splits) - 1)]
    tails = [
        _tail(split.gain, len(present)) * factor for split, factor in zip(splits, corrections, strict=True)
    ]
    (gain, words), p_value = splits[int(np.argmin(tails))], min(1.0, *tails)
    passed = p_value >= LEVEL
    message = f"Two kinds of subject gain {gain:.1f} in log-likelihood over one, where the model expects 0."
    if not passed:
        message += (
            f" {words} The median subject describes neither kind. Read each subject's own estimates, or fit "
            "the kinds apart with --by or --where."
        )
    return [Check("two_kinds", passed, p_value, message, gain, 0.0)]


def _tail(gain: float, subjects: int) -> float:
    """χ² with one degree, and a factor for few subjects, bounds the gains of simulated normal populations."""
    return float(chi2.sf(2 * (gain - _NOISE * subjects) * (1 - 3 / subjects), 1))


def _splits(rule: Rule, params: Params, present: np.ndarray) -> Iterator[_Split]:
    unexplained = params["subject_effect"] - params.get("explained_effect", 0)
    for parameter, columns in columns_in(rule.spec, params).items():
        middle = parameter.support.free(params[parameter.name]).reshape(len(unexplained), len(columns))
        for own, column in enumerate(columns):
            effect, sd = unexplained[:, present, column], params["subject_sd"][:, column]
            yield _split(parameter, middle[:, own], effect, sd)


def _split(parameter: Parameter, middle: np.ndarray, effect: np.ndarray, sd: np.ndarray) -> _Split:
    centre, unit = np.median(middle), np.median(sd)
    edges = np.linspace(-_REACH, _REACH, _BINS + 1)
    likelihood = _likelihoods((middle - centre) / unit, effect / unit, sd / unit, edges)
    (one, _), (two, best) = (_best_mixture(likelihood, edges, gaps) for gaps in (_ONE_HUMP, _TWO_HUMPS))
    upper = round(best.upper_share * effect.shape[1])
    counts = f"About {effect.shape[1] - upper:,} and {upper:,} subjects"
    if parameter.dims:
        return _Split(max(two - one, 0), f"{counts} fall apart in their {parameter.meaning}.")
    low, high = parameter.support.bound(centre + unit * best.centres)
    return _Split(max(two - one, 0), f"{counts} have {parameter.symbol} near {low:.2g} and {high:.3g}.")


def _likelihoods(middle: np.ndarray, effect: np.ndarray, sd: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """(subjects, bins), up to a factor: the draws in a bin, over those that the prior puts there."""
    bins = np.searchsorted(edges[1:-1], middle[:, None] + effect)
    open_edges = np.r_[-np.inf, edges[1:-1], np.inf]
    prior = np.diff(ndtr((open_edges - middle[:, None]) / sd[:, None]), axis=1)
    weight = 1 / np.maximum(np.take_along_axis(prior, bins, axis=1), 1 / len(sd))
    cell = bins + _BINS * np.arange(effect.shape[1])
    return np.bincount(cell.ravel(), weight.ravel(), _BINS * effect.shape[1]).reshape(-1, _BINS) / len(sd)


def _best_mixture(
    likelihood: np.ndarray, edges: np.ndarray, gaps: tuple[float, float]
) -> tuple[float, _Mixture]:
    open_edges = np.r_[-np.inf, edges[1:-1], np.inf]

    def cost(x: np.ndarray) -> float:
        return float(-np.log(likelihood @ _Mixture(*x).mass(open_edges) + 1e-12).mean())

    bounds = [(-2, 2), (-2, 1), (_SMALLER_KIND, 1 - _SMALLER_KIND), gaps]
    fits = [minimize(cost, [0, 0, share, gaps[0] + 1.5], bounds=bounds, tol=1e-5) for share in (0.3, 0.7)]
    best = min(fits, key=lambda fit: fit.fun)
    return -best.fun * len(likelihood), _Mixture(*best.x)
