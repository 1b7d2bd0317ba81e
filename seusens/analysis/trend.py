"""How α differs among conditions: pairs, a slope, and the coefficients of a regression."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from seusens.analysis.intervals import estimate, interval
from seusens.analysis.quantities import GAMMA, LOG_ALPHA, MOST_COMPARED, Estimates, Gathered, gather
from seusens.sampling.posterior import Posterior
from seusens.summaries.fit import Contrast, Direction, RegressionSummary, Trend


def direction(contrast: Contrast) -> Direction:
    """By the 90% interval that allows for the problems asked."""
    bounds = contrast["by_problem"]
    return "up" if bounds["q05"] > 0 else "down" if bounds["q95"] < 0 else "unclear"


def compare_conditions(posteriors: Sequence[Posterior], gathered: Gathered | None = None) -> Trend:
    """Of two or more conditions. The slope needs one numeric `by` column."""
    conditions = [condition for posterior in posteriors for condition in posterior.model.conditions]
    quantities = gathered or gather(posteriors)
    alpha, unit = np.exp(quantities[LOG_ALPHA].draws), np.eye(len(conditions))
    trend: Trend = {"reliable": not any(p.diagnostics.problems("alpha") for p in posteriors), "pairwise": []}

    covariates = pd.DataFrame([condition.covariates for condition in conditions])
    if covariates.shape[1] == 1 and covariates.dtypes.iloc[0].kind == "f":
        x = covariates.iloc[:, 0].to_numpy()
        least_squares = (x - x.mean()) / ((x - x.mean()) ** 2).sum()
        slope, log_slope = alpha @ least_squares, quantities[LOG_ALPHA].contrast(least_squares)
        rises = np.diff(alpha[:, np.argsort(x)], axis=1)
        trend |= {
            "covariate": covariates.columns[0],
            "slope": interval(slope),
            "p_negative": float((slope < 0).mean()),
            # The verdict is on the log scale, where no one condition's long upper tail can decide it.
            "log_slope": log_slope,
            "direction": direction(log_slope),
            "p_monotone_decreasing": float((rises < 0).all(axis=1).mean()),
            "p_monotone_increasing": float((rises > 0).all(axis=1).mean()),
        }
    pairs = combinations(range(len(conditions)), 2) if len(conditions) <= MOST_COMPARED else ()
    for a, b in pairs:
        log_ratio = quantities[LOG_ALPHA].contrast(unit[a] - unit[b])
        trend["pairwise"].append(
            {
                "a": conditions[a].label,
                "b": conditions[b].label,
                "p_greater": 1 - log_ratio["p_negative"],
                "ratio": interval(alpha[:, a] / alpha[:, b]),
                "direction": direction(log_ratio),
            }
        )
    if GAMMA in quantities:
        trend["regression"] = _regression(posteriors[0], quantities[GAMMA])
    return trend


def _regression(posterior: Posterior, gamma: Estimates) -> RegressionSummary:
    regression, diagnostics = posterior.model.spec.regression, posterior.diagnostics
    assert regression is not None
    contrasts = [gamma.contrast(weights) for weights in regression.to_user_units]
    return {
        "formula": regression.formula,
        "reliable": not diagnostics.problems("gamma"),
        "coefficients": [
            {"term": term, **contrast, "direction": direction(contrast)}
            for term, contrast in zip(regression.terms, contrasts, strict=True)
        ],
        "sigma": estimate(posterior.params["sigma"], diagnostics, "sigma"),
    }
