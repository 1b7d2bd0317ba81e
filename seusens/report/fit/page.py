"""report.html, from a fit's summary alone."""

from typing import Any

from seusens.report.fit import figures, tables, words
from seusens.report.page import MOST_PANELS, render
from seusens.report.tables import doubt

Summary = dict[str, Any]


def fit_page(summary: Summary) -> str:
    readings = [(reading, _figures(reading)) for reading in filter(None, (summary, summary.get("inferred")))]
    return render("fit/page.html", summary=summary, readings=readings, words=words, tables=tables)


def _figures(reading: Summary) -> Summary:
    """By section: a figure, or a (caption, figure) for each condition."""
    conditions, ordered = reading["conditions"], reading["model"]["utility"] == "ordered"
    by_condition = [words.models_of(reading, condition) for condition in conditions]
    covariate = reading.get("trend", {}).get("covariate")
    prefix = f"{covariate} = " if covariate and len(conditions[0]["covariates"]) == 1 else ""
    labels = [prefix + c["label"] if len(conditions) > 1 else "" for c in conditions[:MOST_PANELS]]
    limits = figures.alpha_range([fit for models in by_condition[:MOST_PANELS] for _, fit in models])
    drawn: Summary = {"alpha": [], "gap": [], "utility": [], "subjects": [], "trend": None}
    for label, models in zip(labels, by_condition, strict=False):
        fit = models[0][1]
        caption = label + doubt(fit["alpha"]["reliable"])
        drawn["alpha"].append((caption, figures.prior_and_posterior(models, limits)))
        if fit["gap_curve"]["gap"]:
            drawn["gap"].append((caption, figures.choice_by_gap(fit)))
        if "subjects" in fit:
            drawn["subjects"].append((caption, figures.subjects_in_order(fit)))
        if not (shared := reading["model"]["formula"]) or not drawn["utility"]:
            caption = ("All conditions" if shared else label) + doubt(fit["utility_intervals"]["reliable"])
            drawn["utility"].append((caption, figures.utility_curve(fit, ordered)))
    if covariate:
        x = [condition["covariates"][covariate] for condition in conditions]
        drawn["trend"] = figures.alpha_by_covariate(x, by_condition)
    return drawn
