"""What a reader must know before quoting α, in plain words."""

from collections.abc import Callable, Sequence
from functools import partial
from math import log

from seusens.analysis.measures import IMPRECISION
from seusens.model.parts import noun
from seusens.phrases import listing, quoted
from seusens.summaries.common import Alpha
from seusens.summaries.fit import Condition, Finding, ModelFit, ModelSummary, PlanSummary, leading_fit

_MOST_OTHERS = 2
_SEVERALFOLD = 2.5
_ALPHA_MEANS_NOTHING = ("position", "label_order", "minimiser", "random", "simple_rule")


def findings_of(plan: PlanSummary) -> list[Finding]:
    """Most serious first. Each has a `code`, a `message`, and the `conditions` that it is about."""
    conditions, model = plan["conditions"], plan["model"]
    leads = [leading_fit(plan, condition) for condition in conditions]
    failed = sorted({check["name"] for fit in leads for check in fit["checks"] if not check["passed"]})
    rules: list[tuple[str, Callable[..., str], Sequence[ModelFit]]] = [
        ("model_dependent", _model_dependent, conditions),
        ("unreliable", partial(_unreliable, model), conditions),
        ("extreme_utility", partial(_extreme_utility, model), conditions),
        ("saturated", _saturated, conditions),
        *(("unbounded", partial(_unbounded, model, plainly), conditions) for plainly in (True, False)),
        *(("prior_dominated", partial(_prior, model, kind), leads) for kind in ("weak_data", "conflict")),
        *(("check_failed", partial(_failure, name), leads) for name in failed),
        ("prior_sensitive", partial(_prior, model, "sensitive"), leads),
    ]
    findings: list[Finding] = []
    for code, say, fits in rules:
        said = {c["label"]: text for c, fit in zip(conditions, fits, strict=True) if (text := say(fit))}
        if labels := list(said):
            message = said[labels[0]] + _scope(labels, len(conditions))
            findings.append({"code": code, "message": message, "conditions": labels})
    return findings


def _scope(labels: list[str], conditions: int) -> str:
    """The message has the first condition's figures, so that one stands apart."""
    if len(labels) == conditions:
        return ""
    others = f"; also {listing(labels[1:], _MOST_OTHERS)}" if labels[1:] else ""
    return f" (Condition {quoted(labels[0])}{others}.)"


def _model_dependent(condition: Condition) -> str:
    if "adjusted" not in condition or condition["verdict"]["code"] in _ALPHA_MEANS_NOTHING:
        return ""
    adjusted = condition["adjusted"]
    low, high = sorted((condition["alpha"], adjusted["alpha"]), key=lambda alpha: alpha["median"])
    if low["unbounded"] or high["median"] < _SEVERALFOLD * low["median"] or high["q05"] < low["median"]:
        return ""
    losses = {cause: lost["median"] for cause, lost in adjusted.get("lost_utility", {}).items()}
    causes = sorted(losses.keys() - {IMPRECISION}, key=lambda cause: -losses[cause])
    chiefly = f", which allows chiefly for {noun(causes[0])}" if causes else ""
    scored = "captured" in condition.get("scores", {})
    instead = "the scores, which are counted from the answers" if scored else "p_best"
    return (
        f"α moves severalfold with the model: it is {_in_short(condition['alpha'])} under the plain one, and "
        f"{_in_short(adjusted['alpha'])} under the adjusted one{chiefly}. The chooser is the same under "
        f"both, so judge it by {instead}, and quote α only with its model."
    )


def _in_short(alpha: Alpha) -> str:
    value = alpha["q05" if alpha["unbounded"] else "median"]
    return "at least " * alpha["unbounded"] + (f"{value:,.0f}" if value >= 10 else f"{value:.2g}")


def _extreme_utility(model: ModelSummary, condition: Condition) -> str:
    if model["utility"] == "linear" and not model["loss_aversion"]:
        return ""
    verdict, subjects = condition["verdict"], condition["n_subjects"]
    following = (
        condition["subjects"].get("verdicts", {}).get("simple_rule", 0) if "subjects" in condition else 0
    )
    if verdict["code"] == "simple_rule":
        who = f"The chooser {verdict['label'][0].lower()}{verdict['label'][1:]}"
    elif 2 * following > subjects:
        who = f"Of {subjects:,} subjects, {following:,} follow a simple rule"
    else:
        return ""
    earned = condition.get("scores", {}).get("ev_captured")
    figure = f", which is {earned['median']:.1%}".replace("-", "−") if earned else ""
    return (
        f"{who}, and the fitted utility bends towards that rule. So α and `captured` flatter the answers, "
        f"and earn no rank. Judge them by `ev_captured`{figure}, or by a utility fixed with --standard."
    )


def _unreliable(model: ModelSummary, condition: Condition) -> str:
    fits: dict[str, ModelFit] = {"plain": condition}
    if "adjusted" in condition:
        fits["adjusted"] = condition["adjusted"]
    problems = [
        f"{text} ({name} model)" for name, fit in fits.items() for text in fit["diagnostics"]["problems"]
    ]
    if not problems:
        return ""
    if all(fit["alpha"]["reliable"] for fit in fits.values()):
        return f"α converged, but do not quote this other quantity: {problems[0]}."
    remedy = "A simpler model (--pool, fewer --consequences) or a narrower prior usually mends this."
    if model["beliefs"] != "stated" and not model["standardised"]:
        remedy = "Features in large units often cause this. The default model standardises them."
    return (
        f"The sampler did not settle within its bound on retuning and running longer: {problems[0]}. "
        f"Do not quote the numbers marked unreliable. {remedy}"
    )


def _saturated(condition: Condition) -> str:
    if not (design := condition.get("design")) or not design["saturated"]:
        return ""
    return (
        f"With {design['rank']} independent features and {design['consequences']} consequences for only "
        f"{design['alternatives']} alternatives, the model can fit any ranking of them. So α measures how "
        "consistently some ranking is followed, and not agreement with expected utility: always taking the "
        "first name in the alphabet would score high. State the probabilities (--lotteries), or use fewer "
        "features or more alternatives."
    )


def _unbounded(model: ModelSummary, plainly: bool, condition: Condition) -> str:
    either = condition["alpha"]["unbounded"] or condition.get("adjusted", condition)["alpha"]["unbounded"]
    if not either or condition["alpha"]["unbounded"] != plainly:
        return ""
    source = "the prior and the other conditions" if model["formula"] else "the prior"
    cause = "The choices show too few errors to measure imprecision, so they"
    if not plainly:
        cause = "The adjustments alone could explain the errors, with no imprecision, so the choices"
    return (
        f"{cause} give only a lower limit on {'α' if plainly else 'the adjusted α'}. The median and the "
        f"upper end come from {source}. Closer calls between the options would give an upper limit."
    )


def _prior(model: ModelSummary, diagnosis: str, fit: ModelFit) -> str:
    # A lower limit above the prior's middle is the data's doing, and `unbounded` has said the rest.
    pushed_up = fit["alpha"]["unbounded"] and log(fit["alpha"]["q05"]) > fit["alpha_prior"]["log_mean"]
    if fit["prior_sensitivity"]["diagnosis"] != diagnosis or pushed_up:
        return ""
    return {
        "weak_data": "The choices say less about α than its prior does, so the estimate is mostly the prior. "
        "Collect more choices, or widen --alpha-prior.",
        "conflict": f"α lies far in the tail of its prior, {model['alpha_prior']}, which pulls the estimate "
        "towards itself. Widen --alpha-prior.",
        "sensitive": f"α moves noticeably with the weight given to its prior, {model['alpha_prior']}. Report "
        "the prior with the number, and compare α only with values fitted under the same one.",
    }[diagnosis]


def _failure(name: str, fit: ModelFit) -> str:
    return next((c["message"] for c in fit["checks"] if c["name"] == name and not c["passed"]), "")
