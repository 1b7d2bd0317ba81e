"""The sentences and tables that compare conditions."""

import re
from typing import Final

from seusens.report.fit import differences
from seusens.report.fit.words import joined_with_and, lead, leading_first
from seusens.report.numbers import number, probability, span
from seusens.report.tables import Rows, doubt, track
from seusens.summaries.common import Interval
from seusens.summaries.fit import Coefficient, Contrast, PlanSummary, RegressionSummary, Trend

_FACTOR = re.compile(r"(?P<name>[^:\[]+)(\[(?P<contrast>T\.)?(?P<level>.*?)\])?(?:(?P<more>:)|$)")


def trends_of(plan: PlanSummary) -> list[tuple[str, Trend]]:
    return leading_first(plan, plan["trend"], plan["trend"].get("adjusted"))


def trend_sentence(plan: PlanSummary) -> str:
    """A slope or a formula is what the study set out to ask, so it comes before whatever else differs."""
    if "trend" not in plan:
        return ""
    said = [_of_alpha(plan), differences.headline(plan)]
    return " ".join(filter(None, said if plan["trend"].keys() & {"slope", "regression"} else said[::-1]))


def _of_alpha(plan: PlanSummary) -> str:
    (_, trend), *others = trends_of(plan)
    caveat = "" if trend["reliable"] else " This is unreliable: a fit did not converge."
    if any(lead(plan, condition)["alpha"]["unbounded"] for condition in plan["conditions"]):
        caveat += " Some α has only a lower limit, so the size of any difference comes from the prior."
    if "slope" in trend and ("regression" not in trend or len(trend["regression"]["coefficients"]) <= 2):
        falling = probability(trend["p_negative"])
        text = f"{_movement(trend)}: slope {span(trend['slope'])}, and P(slope < 0) is {falling}."
        if trend["direction"] == "unclear" and trend["slope"]["q05"] * trend["slope"]["q95"] > 0:
            text += " The slope of log α, allowing for the problems asked, could be 0."
        for name, other in others:
            text += f" Under the {name} model, the slope is {span(other['slope'])}{doubt(other['reliable'])}."
        return text + caveat
    if "regression" in trend:
        terms = trend["regression"]["coefficients"][1:]
        moving = [term for term in terms if term["direction"] != "unclear"]
        clear = [f"{term_name(plan, term)} ({term['direction']})" for term in moving]
        return (
            f"α clearly moves with {joined_with_and(clear)}." if clear else "No term clearly moves α."
        ) + caveat
    if len(trend["pairwise"]) != 1:
        return caveat.strip()
    (pair,) = trend["pairwise"]
    greater = {"up": pair["a"], "down": pair["b"]}.get(pair["direction"])
    verdict = f"Taken alone, α is greater in “{greater}”: " if greater else ""
    return f"{verdict}α in “{pair['a']}” is {span(pair['ratio'])} times that in “{pair['b']}”.{caveat}"


def term_name(plan: PlanSummary, coefficient: Coefficient) -> str:
    """formulaic's `dose:model[T.big]` as `dose × model “big” against “small”`."""

    def spelled(factor: re.Match[str]) -> str:
        reference = plan["conditions"][0]["covariates"].get(factor["name"])
        level = "" if factor["level"] is None else f" “{factor['level']}”"
        against = "" if reference is None or not factor["contrast"] else f" against “{reference}”"
        return factor["name"] + level + against + " × " * bool(factor["more"])

    return _FACTOR.sub(spelled, coefficient["term"])


def _movement(trend: Trend) -> str:
    verb = {"up": "rises with", "down": "falls with", "unclear": "shows no clear trend in"}[
        trend["direction"]
    ]
    return f"α {verb} {trend['covariate']}"


def _by_problem(contrast: Contrast) -> Interval:
    wide = contrast["by_problem"]
    return {"median": contrast["median"], "q05": wide["q05"], "q95": wide["q95"]}


def slopes(plan: PlanSummary) -> Rows:
    chances: Final = ("p_negative", "p_monotone_decreasing", "p_monotone_increasing")
    rows = [
        [
            name + doubt(trend["reliable"]),
            span(trend["slope"]),
            span(_by_problem(trend["log_slope"])),
            *(probability(trend[key]) for key in chances),
        ]
        for name, trend in trends_of(plan)
    ]
    header = ["Model", "Slope of α", "Slope of log α, allowing for the problems asked"]
    return [*header, "P(slope\xa0<\xa00)", "P(always falling)", "P(always rising)"], rows


def coefficients(plan: PlanSummary, regression: RegressionSummary) -> Rows:
    terms = regression["coefficients"][1:]
    reach = max((abs(term[end]) for term in terms for end in ("q05", "q95")), default=1)
    rows = [
        [
            term_name(plan, term),
            track(term, -reach, reach),
            span(term),
            f"[{number(term['by_problem']['q05'])}, {number(term['by_problem']['q95'])}]",
            probability(term["p_negative"]),
        ]
        for term in terms
    ]
    return ["Term", "", "Change in log α", "Allowing for the problems asked", "P(below\xa00)"], rows


def pairs(trend: Trend) -> Rows:
    clear = {"up": "A is greater", "down": "B is greater", "unclear": "unclear"}
    rows = [
        [pair["a"], pair["b"], span(pair["ratio"]), probability(pair["p_greater"]), clear[pair["direction"]]]
        for pair in trend["pairwise"]
    ]
    return ["A", "B", "α of A over α of B", "P(A\xa0greater)", "Taken alone"], rows
