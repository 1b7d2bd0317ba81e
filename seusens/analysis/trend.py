"""How α differs among conditions: pairs, a slope, and the coefficients of a regression."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from seusens.analysis.coefficients import regression_summary
from seusens.analysis.intervals import interval
from seusens.analysis.quantities import LOG_ALPHA, MOST_COMPARED, Gathered, direction, gather
from seusens.sampling.posterior import Posterior
from seusens.summaries.fit import Trend


def compare_conditions(posteriors: Sequence[Posterior], gathered: Gathered | None = None) -> Trend:
    """Of two or more conditions, or of a regression. The slope needs one numeric `by` column."""
    conditions = [condition for posterior in posteriors for condition in posterior.model.conditions]
    quantities = gathered or gather(posteriors)
    alpha, unit = np.exp(quantities[LOG_ALPHA].draws), np.eye(len(conditions))
    trend: Trend = {"reliable": not any(p.diagnostics.problems("alpha") for p in posteriors), "pairwise": []}

    covariates = pd.DataFrame([condition.covariates for condition in conditions])
    if len(conditions) > 1 and covariates.shape[1] == 1 and covariates.dtypes.iloc[0].kind == "f":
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
    if "alpha" in posteriors[0].model.spec.formulas:
        trend["regression"] = regression_summary(posteriors[0], "alpha", quantities)
    return trend
