"""report.html, from a fit's summary alone."""

from seusens.report.chart import Panels
from seusens.report.fit import contrasts, differences, figures, regressions, scores, subjects, tables, words
from seusens.report.page import MOST_PANELS, render
from seusens.report.svg import page_style
from seusens.report.tables import doubt
from seusens.summaries.fit import Condition, FitSummary, PlanSummary

WRITERS = {
    each.__name__.rpartition(".")[2]: each
    for each in (words, contrasts, scores, differences, subjects, regressions, tables, figures)
}
"""The modules that a fit's templates call, by name."""


@page_style()
def fit_page(summary: FitSummary) -> str:
    plans = [(each, _panels(each)) for each in words.plans_of(summary)]
    return render("fit/page.html", summary=summary, plans=plans, **WRITERS)


def _panels(plan: PlanSummary) -> dict[str, Panels]:
    """By section, a figure for each condition."""
    conditions, ordered = plan["conditions"], plan["model"]["utility"] == "ordered"
    by_condition = [words.models_of(plan, condition) for condition in conditions[:MOST_PANELS]]
    covariate = plan.get("trend", {}).get("covariate")
    prefix = f"{covariate} = " if covariate and len(conditions[0]["covariates"]) == 1 else ""
    labels = [prefix + c["label"] if len(conditions) > 1 else "" for c in conditions[:MOST_PANELS]]
    limits = figures.alpha_range([fit for models in by_condition for _, fit in models])
    drawn: dict[str, Panels] = {"alpha": [], "gap": [], "utility": [], "subjects": []}
    for label, models in zip(labels, by_condition, strict=True):
        fit = models[0][1]
        caption = label + doubt(fit["alpha"]["reliable"])
        drawn["alpha"].append((caption, figures.prior_and_posterior(models, limits)))
        if fit["gap_curve"]["gap"]:
            drawn["gap"].append((caption, figures.choice_by_gap(fit)))
        if "subjects" in fit:
            drawn["subjects"].append((caption, figures.subjects_in_order(fit)))
        if not (shared := regressions.shares_utilities(plan)) or not drawn["utility"]:
            caption = ("All conditions" if shared else label) + doubt(fit["utility_intervals"]["reliable"])
            caption += " (rough)" * fit["utility_intervals"].get("rough", False)
            drawn["utility"].append((caption, figures.utility_curve(fit, ordered)))
    return drawn | {"groups": [] if covariate else _trend_in_groups(plan)}


def _trend_in_groups(plan: PlanSummary) -> Panels:
    """α against the first numeric covariate, for each combination of the others."""
    covariates = plan["conditions"][0]["covariates"]
    numeric = next((name for name, value in covariates.items() if isinstance(value, float)), None)
    if numeric is None:
        return []
    groups: dict[str, list[Condition]] = {}
    for each in plan["conditions"]:
        others = ", ".join(f"{name} = {x}" for name, x in each["covariates"].items() if name != numeric)
        groups.setdefault(f"By {numeric}, where {others}", []).append(each)
    shown = list(groups.items())[:MOST_PANELS]
    return [(caption, figures.alpha_by_covariate(plan, own, numeric)) for caption, own in shown if own[1:]]
