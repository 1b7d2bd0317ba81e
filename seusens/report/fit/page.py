"""report.html, from a fit's summary alone."""

from typing import Any

from markupsafe import Markup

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
    else:
        drawn["groups"] = _trend_in_groups([c["covariates"] for c in conditions], by_condition)
    return drawn


def _trend_in_groups(
    covariates: list[Summary], by_condition: list[figures.Models]
) -> list[tuple[str, Markup]]:
    """α against the first numeric covariate, for each combination of the others."""
    numeric = next((name for name, value in covariates[0].items() if isinstance(value, float)), None)
    if numeric is None:
        return []
    groups: dict[str, list[int]] = {}
    for index, values in enumerate(covariates):
        others = ", ".join(f"{name} = {value}" for name, value in values.items() if name != numeric)
        groups.setdefault(f"By {numeric}, where {others}", []).append(index)
    return [
        (
            caption,
            figures.alpha_by_covariate(
                [covariates[i][numeric] for i in own], [by_condition[i] for i in own], by_condition
            ),
        )
        for caption, own in list(groups.items())[:MOST_PANELS]
        if len(own) > 1
    ]
