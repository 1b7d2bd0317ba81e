"""The coefficients of a fit's formulas, in sentences and tables."""

import re

from seusens.model.parts import declared
from seusens.phrases import quantity_noun
from seusens.report.fit.words import joined_with_and
from seusens.report.numbers import number, probability, span
from seusens.report.tables import Rows, doubt, track
from seusens.summaries.common import Interval
from seusens.summaries.fit import Coefficient, Contrast, PlanSummary, RegressionSummary

_FACTOR = re.compile(r"(?P<name>[^:\[]+)(\[(?P<contrast>T\.)?(?P<level>.*?)\])?(?:(?P<more>:)|$)")


def leading(plan: PlanSummary) -> dict[str, RegressionSummary]:
    """Each formula's result, by its parameter."""
    found = plan.get("regressions", {})
    if "trend" not in plan or "regression" not in plan["trend"]:
        return found
    trend = plan["trend"].get("adjusted", plan["trend"]) if plan["leading"] == "adjusted" else plan["trend"]
    return {"alpha": trend["regression"], **found}


def shown(plan: PlanSummary) -> list[tuple[str, str, RegressionSummary]]:
    """Each one's parameter, model and result. α's is given under both models."""
    found = [(name, each.get("model", plan["leading"]), each) for name, each in leading(plan).items()]
    if "trend" in plan and "regression" in plan["trend"] and "adjusted" in plan["trend"]:
        both = {"plain": plan["trend"], "adjusted": plan["trend"]["adjusted"]}
        found[1:1] = [("alpha", name, x["regression"]) for name, x in both.items() if name != plan["leading"]]
    return found


def title(name: str, model: str, regression: RegressionSummary) -> str:
    return (
        f"{scale(name, regression)} ~ {regression['formula']}, {model} model{doubt(regression['reliable'])}"
    )


def scale(name: str, regression: RegressionSummary) -> str:
    """What the coefficients are changes in."""
    if name == "utilities":
        return "bend of utility"
    symbol = declared()[name].symbol if name in declared() else name
    return symbol if (link := regression.get("link", "log")) == "identity" else f"{link} {symbol}"


def widened(contrast: Contrast) -> Interval:
    wide = contrast["by_problem"]
    return {"median": contrast["median"], "q05": wide["q05"], "q95": wide["q95"]}


def _terms(regression: RegressionSummary) -> list[Coefficient]:
    return [each for each in regression["coefficients"] if each["term"] != "Intercept"]


def sentence(plan: PlanSummary, name: str, regression: RegressionSummary) -> str:
    """A formula's terms are asked for in advance, so each is judged alone."""
    noun = quantity_noun(name)
    clear = [
        f"{term_name(plan, regression, term)} ({term['direction']})"
        for term in _terms(regression)
        if term["direction"] != "unclear"
    ]
    subject = "risk aversion" if name == "utilities" else noun
    text = (
        f"{subject} clearly moves with {joined_with_and(clear)}" if clear else f"no term clearly moves {noun}"
    )
    return f"{text if text.startswith('α') else text[0].upper() + text[1:]}{doubt(regression['reliable'])}."


def term_name(plan: PlanSummary, regression: RegressionSummary, coefficient: Coefficient) -> str:
    """formulaic's `dose:model[T.big]` as `dose × model “big” against “small”`."""
    references = plan["conditions"][0]["covariates"] | regression.get("references", {})

    def spelled(factor: re.Match[str]) -> str:
        reference = references.get(factor["name"])
        level = "" if factor["level"] is None else f" “{factor['level']}”"
        against = "" if reference is None or not factor["contrast"] else f" against “{reference}”"
        return factor["name"] + level + against + " × " * bool(factor["more"])

    place = f", at a prize of {coefficient['prize']:g}" if "prize" in coefficient else ""
    return _FACTOR.sub(spelled, coefficient["term"]) + place


def coefficients(plan: PlanSummary, name: str, regression: RegressionSummary) -> Rows:
    terms = _terms(regression)
    reach = max((abs(term[end]) for term in terms for end in ("q05", "q95")), default=1)
    rows = [
        [
            term_name(plan, regression, term),
            track(term, -reach, reach),
            span(term),
            f"[{number(term['by_problem']['q05'])}, {number(term['by_problem']['q95'])}]",
            probability(term["p_negative"]),
        ]
        for term in terms
    ]
    change = f"Change in {scale(name, regression)}"
    return ["Term", "", change, "Allowing for problems and subjects", "P(below\xa00)"], rows


def overview(plan: PlanSummary) -> Rows:
    """Of every formula, for a terminal."""
    rows = [
        [
            scale(name, regression) + doubt(regression["reliable"]),
            term_name(plan, regression, term),
            span(widened(term)),
            term["direction"],
        ]
        for name, regression in leading(plan).items()
        for term in _terms(regression)
    ]
    return ["change in", "with", "coefficient [90%]", "direction"], rows


def methods(plan: PlanSummary) -> str:
    """For a joint fit."""
    found, prior = leading(plan), plan["model"]["alpha_prior"]
    each = [f"{scale(name, x)} on {x['formula']}" for name, x in found.items()]
    text = f"One joint fit regressed {'; and '.join(each)}."
    if "alpha" in found:
        residual = ", and each condition had a normal residual" * ("sigma" in found["alpha"])
        text += f" The prior of α at the intercept was {prior}{residual}."
    else:
        text += f" Each condition had its own α, with the prior {prior}."
    if shares_utilities(plan) and len(plan["conditions"]) > 1:
        text += " Utilities were shared by all conditions."
    return text


def shares_utilities(plan: PlanSummary) -> bool:
    regressed = leading(plan).keys()
    return bool(regressed) and not regressed & {"utilities", "rho", "risk_aversion", "loss_aversion"}
