"""How much of a posterior for α is the prior's doing."""

from functools import reduce

import numpy as np
from arviz_stats.base import array_stats

from seusens.analysis.intervals import finite
from seusens.analysis.measures import deterministic_log_likelihood, shortfall
from seusens.model.model import Model
from seusens.model.parameters import SIGMA_PRIOR, Params
from seusens.model.priors import LogNormal
from seusens.model.rule import Rule
from seusens.summaries.fit import PriorSensitivity

SENSITIVE = 0.05  # the threshold of Kallioinen et al., and of ArviZ
_POWERS = (0.99, 1.01)
_LEAST_CONTRACTION = 0.5
_PRIOR_TAIL = 0.005
_NOT_RULED_OUT = 0.05  # a Bayes factor


def marginal_alpha_prior(model: Model, index: int) -> LogNormal:
    """The prior of one condition's α. Under a regression, the lognormal with its moments on the log scale."""
    if (regression := model.spec.regression) is None:
        return model.spec.alpha_prior
    row = regression.matrix[index]
    sd = np.hypot(np.linalg.norm(row * regression.scale), SIGMA_PRIOR.sd * regression.scatter)
    return LogNormal(row @ regression.mean, float(sd))


def power_scaling(draws: np.ndarray, log_density: np.ndarray) -> float | None:
    """How fast the distribution of `draws` moves as this density is raised to a power near 1."""
    if np.ptp(draws) == 0 or np.ptp(log_density) == 0:
        return 0.0
    weights = [
        np.exp(array_stats.power_scale_lw(log_density[None], alpha=power, axis=(0, 1))) for power in _POWERS
    ]
    lower, upper = (w / w.sum() for w in weights)
    return finite(array_stats.power_scale_sense(draws[None], lower, upper, *_POWERS))


def prior_sensitivity(
    log_alpha: np.ndarray, prior: LogNormal, log_prior: np.ndarray, log_likelihood: np.ndarray
) -> PriorSensitivity:
    """`log_prior` is that of α alone. The scale of β matters too, but that is part of what α means."""
    to_prior, to_data = power_scaling(log_alpha, log_prior), power_scaling(log_alpha, log_likelihood)
    contraction = 1 - log_alpha.var() / prior.sd**2
    sensitive = (to_prior or 0) >= SENSITIVE
    median = np.exp(np.median(log_alpha))
    far_out = not prior.quantile(_PRIOR_TAIL) < median < prior.quantile(1 - _PRIOR_TAIL)
    if contraction < _LEAST_CONTRACTION:
        diagnosis = "weak_data"
    elif sensitive:
        diagnosis = "conflict" if far_out else "sensitive"
    else:
        diagnosis = "none"
    return {
        "prior": to_prior,
        "likelihood": to_data,
        "contraction": float(contraction),
        "diagnosis": diagnosis,
    }


def is_unbounded(rule: Rule, params: Params, log_likelihood: np.ndarray) -> bool:
    """Whether infinite α explains the choices about as well, so that only the prior limits α from above.

    The mean likelihood ratio over draws is the Bayes factor for infinite α. A tight prior can keep every
    draw from being perfect, so the mean expected utilities get a try too.
    """
    ratio = np.exp(np.minimum(deterministic_log_likelihood(rule, params) - log_likelihood, 50))
    merged = rule.merged
    eta = reduce(np.add, (merged.menu_eta(block).sum(axis=0) for block in merged.blocks(params))) / len(ratio)
    perfect = not (shortfall(merged, eta[None]) * merged.choices.counts).any()
    return bool(perfect or ratio.mean() > _NOT_RULED_OUT)
