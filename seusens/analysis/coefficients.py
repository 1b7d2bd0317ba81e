"""The coefficients of a fit's formulas, in the covariates' own units."""

from collections.abc import Sequence

from seusens.analysis.intervals import estimate
from seusens.analysis.quantities import Gathered, direction
from seusens.model.parameters import summary_key
from seusens.sampling.posterior import Posterior
from seusens.summaries.fit import Coefficient, RegressionSummary


def regressions_of(fits: Sequence[tuple[Posterior, Gathered]]) -> dict[str, RegressionSummary]:
    """For parameters other than α: each from the first of these fits that has it."""
    found: dict[str, RegressionSummary] = {}
    for posterior, gathered in fits:
        for name in posterior.model.spec.regressed:
            if summary_key(name) not in found:
                found[summary_key(name)] = regression_summary(posterior, name, gathered)
    return found


def regression_summary(posterior: Posterior, name: str, gathered: Gathered) -> RegressionSummary:
    model = posterior.model
    regression = model.spec.regressed.get(name, model.spec.regression)
    assert regression is not None
    coefficients: list[Coefficient] = []
    for quantity, estimates in gathered.items():
        if quantity.is_coefficient and quantity.name == summary_key(name):
            for term, weights in zip(regression.terms, regression.to_user_units, strict=True):
                contrast = estimates.contrast(weights)
                coefficients.append({"term": term, **contrast, "direction": direction(contrast)})
                if name == "delta" and (prizes := model.rules[0].prizes) is not None:
                    coefficients[-1]["prize"] = float(prizes[1 + quantity.entry])
    summary: RegressionSummary = {
        "formula": regression.formula,
        "model": "adjusted" if model.spec.adjustments else "plain",
        "link": model.parameters[name].support.link,
        "references": regression.references,
        "reliable": not posterior.problems("gamma" if name == "alpha" else name),
        "coefficients": coefficients,
    }
    if regression.scatter:
        summary["sigma"] = estimate(posterior.params["sigma"], posterior.diagnostics, "sigma")
    return summary
