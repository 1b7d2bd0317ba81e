"""The tables of a fit's page."""

from typing import Final

from markupsafe import Markup

from seusens.model.parts import declared, noun, parts_of
from seusens.model.parts.part import Adjustment
from seusens.report.fit.words import lead, models_of
from seusens.report.numbers import number, percent, span, tenths, two_places
from seusens.report.tables import Rows, doubt, marked, track
from seusens.summaries.common import parameters_in
from seusens.summaries.fit import (
    FitSummary,
    Individual,
    ModelFit,
    PlanSummary,
)

MOST_SUBJECTS = 100


def named_fits(plan: PlanSummary) -> list[tuple[str, ModelFit]]:
    several = len(plan["conditions"]) > 1
    return [
        (f"{condition['label']}, " * several + f"{name} model", fit)
        for condition in plan["conditions"]
        for name, fit in models_of(plan, condition)
    ]


def subjects(individuals: list[Individual]) -> Rows:
    """All of them or, of too many, those at either end of α."""
    if len(individuals) > MOST_SUBJECTS:
        ranked = sorted(individuals, key=lambda each: each["alpha"]["median"])
        individuals = ranked[: MOST_SUBJECTS // 2] + ranked[-MOST_SUBJECTS // 2 :]
    keys = [key for key in declared() if key in individuals[0]]
    rows = [
        [
            each["label"] + doubt(each["reliable"]),
            f"{each['n_choices']:,}",
            *(span(parameters_in(each)[key]) for key in keys),
            *([each["verdict"]["label"]] if "verdict" in each else []),
        ]
        for each in individuals
    ]
    judged = "verdict" in individuals[0]
    return ["Subject", "Choices", *(declared()[key].symbol for key in keys), *["Verdict"] * judged], rows


def greatest_loss(plan: PlanSummary) -> float:
    losses = (lost for c in plan["conditions"] for lost in c["adjusted"]["lost_utility"].values())
    return max(0.02, *(lost["q95"] for lost in losses))


def losses(fit: ModelFit, high: float) -> Rows:
    """A row for each cause of lost utility, and for each further parameter of the adjustments."""
    estimates = {"imprecision": [[span(fit["alpha"]), "α"]]} | {
        name: [
            [
                span(parameters_in(fit)[each.name], two_places),
                f"{each.symbol}: " * (each.symbol != each.name) + each.meaning,
            ]
            for each in part.parameters
            if each.name in fit
        ]
        for name, part in parts_of(Adjustment).items()
    }
    rows = []
    for cause in dict.fromkeys([*fit["lost_utility"], *filter(estimates.get, estimates)]):
        first, *more = estimates.get(cause) or [["", ""]]
        lost = fit["lost_utility"].get(cause)
        shown = (
            [track(lost, 0, high), span(lost, tenths) + doubt(fit["alpha"]["reliable"])] if lost else ["", ""]
        )
        rows += [[noun(cause), *shown, *first], *(["", "", "", *each] for each in more)]
    return ["Cause", "", "Lost", "Estimate", "What is estimated"], rows


def controls(plan: PlanSummary) -> Rows:
    fitted = [control for control in plan["controls"] if "identified" in control]
    rows = []
    for control in fitted:
        fit, known = control.get("adjusted", control), control["identified"]
        rows.append(
            [
                Markup('<b>{name}</b><div class="muted">{description}</div>').format(**control),
                "\n".join(span(each["alpha"]) for each in (control.get("adjusted"), control) if each),
                *(percent(fit[key]["median"]) for key in ("p_best", "captured_share")),
                marked("Recognised." if known else "Not recognised.", known)
                + f" {control['verdict']['label']}.",
            ]
        )
    alpha = "α, adjusted and plain" if any("adjusted" in control for control in fitted) else "α"
    return ["Chooser", alpha, "p_best", "Fitted gain", "Read as"], rows


def parameters(plan: PlanSummary) -> Rows:
    conditions = plan["conditions"]
    keys = [key for key in declared() if key != "alpha" and key in conditions[0]]
    rows = [
        [c["label"], *(span(parameters_in(lead(plan, c))[key]) for key in keys)] for c in conditions if keys
    ]
    return ["Condition", *(f"{declared()[key].symbol} ({declared()[key].meaning})" for key in keys)], rows


def alternatives(fit: ModelFit, stated: bool) -> Rows:
    rows = [
        [
            row["label"],
            track(row["eta"], 0, 1),
            span(row["eta"]),
            f"{percent(row['chosen'] / row['offered'])} of {row['offered']:,}",
            *([number(row["expected_value"]), span(row["certainty_equivalent"])] if stated else []),
        ]
        for row in fit["alternatives"]
    ]
    header = ["Alternative", "", "η", "Chosen when offered"]
    return header + ["Expected value", "Certainty equivalent"] * stated, rows


def diagnostics(plan: PlanSummary) -> Rows:
    rows = []
    for name, fit in named_fits(plan):
        health = fit["diagnostics"]
        worst = max((each["rhat"] or 0 for each in health["parameters"].values()), default=0)
        run = "; ".join([f"{health['draws']:,} draws", *health["steps"]])
        if done := health.get("integration"):
            error = done["errors"]["alpha"]
            run += f"; subjects integrated out on {done['points']:,} points each, to {error:.2f} sd of α"
        problems = (Markup("<br>") + marked("Unreliable:", False) + f" {text}" for text in health["problems"])
        rows.append(
            [
                name,
                number(fit["alpha"]["ess_bulk"]),
                *(f"{rhat:.3f}" if rhat else "n/a" for rhat in (fit["alpha"]["rhat"], worst)),
                *(f"{health[key]:,}" for key in ("divergences", "at_depth_limit")),
                number(health["ebfmi"]),
                Markup().join([run, *problems]),
            ]
        )
    return ["Fit", "ESS of α", "R̂ of α", "Worst R̂", "Divergent", "At depth limit", "E-BFMI", "Run"], rows


def prediction(plan: PlanSummary) -> Rows:
    rows = [
        [
            name + doubt(fit["alpha"]["reliable"]),
            f"{number(fit['loo']['elpd'])} ± {number(fit['loo']['se'])}",
            number(fit["loo"]["p_loo"]),
            f"{fit['loo']['n_high_pareto_k']:,}",
            *(two_places(fit["prior_sensitivity"][key] or 0) for key in ("prior", "likelihood")),
        ]
        for name, fit in named_fits(plan)
    ]
    header = ["Fit", "elpd (LOO) ± se", "Effective parameters", "Choices with high Pareto k"]
    return [*header, "Sensitivity to prior", "To likelihood"], rows


def counts(summary: FitSummary) -> Rows:
    keys: Final = ("n_choices", "n_missing", "n_problems", "n_alternatives", "n_subjects")
    rows = [[c["label"], *(f"{c[key]:,}" for key in keys)] for c in summary["conditions"]]
    header = ["Choices", "Missing answers", "Problems", "Alternatives", "Subjects"]
    return [", ".join(summary["by"]) or "Condition", *header], rows
