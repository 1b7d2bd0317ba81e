"""The sentences and tables that compare conditions."""

from typing import Final

from seusens.report.fit import differences, regressions
from seusens.report.fit.words import lead, leading_first
from seusens.report.numbers import probability, span
from seusens.report.tables import Rows, doubt
from seusens.summaries.fit import PlanSummary, Trend


def trends_of(plan: PlanSummary) -> list[tuple[str, Trend]]:
    return leading_first(plan, plan["trend"], plan["trend"].get("adjusted"))


def trend_sentence(plan: PlanSummary) -> str:
    """A slope or a formula is what the study set out to ask, so it comes before whatever else differs."""
    of_parts = [regressions.sentence(plan, *each) for each in plan.get("regressions", {}).items()]
    of_alpha, rest = _of_alpha(plan) if "trend" in plan else "", differences.headline(plan)
    asked = "trend" in plan and plan["trend"].keys() & {"slope", "regression"}
    return " ".join(filter(None, [of_alpha, *of_parts, rest] if asked else [*of_parts, rest, of_alpha]))


def _of_alpha(plan: PlanSummary) -> str:
    (_, trend), *others = trends_of(plan)
    caveat = "" if trend["reliable"] else " This is unreliable: a fit did not converge."
    if any(lead(plan, condition)["alpha"]["unbounded"] for condition in plan["conditions"]):
        caveat += " Some α has only a lower limit, so the size of any difference comes from the prior."
    if "slope" in trend and ("regression" not in trend or _is_slope_alone(trend)):
        falling = probability(trend["p_negative"])
        text = f"{_movement(trend)}: slope {span(trend['slope'])}, and P(slope < 0) is {falling}."
        if trend["direction"] == "unclear" and trend["slope"]["q05"] * trend["slope"]["q95"] > 0:
            text += " The slope of log α, allowing for the problems asked, could be 0."
        if (
            "regression" in trend
            and trend["regression"]["coefficients"][1]["direction"] != trend["direction"]
        ):
            text += " That is of these conditions. The coefficient also allows for scatter about the formula."
        for name, other in others:
            text += f" Under the {name} model, the slope is {span(other['slope'])}{doubt(other['reliable'])}."
        return text + caveat
    if "regression" in trend:
        return regressions.sentence(plan, "alpha", trend["regression"]) + caveat
    if len(trend["pairwise"]) != 1:
        return caveat.strip()
    if "compared" in plan and "alpha" not in plan["compared"]:
        return "α is not compared, as it does not mean the same in the two conditions."
    (pair,) = trend["pairwise"]
    greater = {"up": pair["a"], "down": pair["b"]}.get(pair["direction"])
    said = any(each["quantity"] == "alpha" for each in plan.get("differences", []))
    verdict = f"Taken alone, α is greater in “{greater}”: " if greater and not said else ""
    return f"{verdict}α in “{pair['a']}” is {span(pair['ratio'])} times that in “{pair['b']}”.{caveat}"


def _is_slope_alone(trend: Trend) -> bool:
    terms = trend["regression"]["coefficients"]
    return len(terms) == 2 and trend["covariate"].casefold() in terms[1]["term"].casefold()


def _movement(trend: Trend) -> str:
    verb = {"up": "rises with", "down": "falls with", "unclear": "shows no clear trend in"}[
        trend["direction"]
    ]
    return f"α {verb} {trend['covariate']}"


def slopes(plan: PlanSummary) -> Rows:
    chances: Final = ("p_negative", "p_monotone_decreasing", "p_monotone_increasing")
    rows = [
        [
            name + doubt(trend["reliable"]),
            span(trend["slope"]),
            span(regressions.widened(trend["log_slope"])),
            *(probability(trend[key]) for key in chances),
        ]
        for name, trend in trends_of(plan)
    ]
    header = ["Model", "Slope of α", "Slope of log α, allowing for the problems asked"]
    return [*header, "P(slope\xa0<\xa00)", "P(always falling)", "P(always rising)"], rows


def pairs(trend: Trend) -> Rows:
    clear = {"up": "A is greater", "down": "B is greater", "unclear": "unclear"}
    rows = [
        [pair["a"], pair["b"], span(pair["ratio"]), probability(pair["p_greater"]), clear[pair["direction"]]]
        for pair in trend["pairwise"]
    ]
    return ["A", "B", "α of A over α of B", "P(A\xa0greater)", "Taken alone"], rows
