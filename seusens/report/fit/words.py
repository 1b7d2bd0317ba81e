"""The sentences and the table that open both the terminal's output and the report."""

from typing import TypeVar

from seusens.model.parts import noun
from seusens.report.numbers import number, percent, span, tenths
from seusens.report.tables import Rows, doubt
from seusens.summaries.common import VerdictSummary
from seusens.summaries.fit import (
    Condition,
    Finding,
    FitSummary,
    ModelFit,
    ModelSummary,
    PlanSummary,
    Trend,
)

Entry = TypeVar("Entry", ModelFit, Trend)

_MOST_NAMED = 4


def joined_with_and(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def plans_of(summary: FitSummary) -> list[PlanSummary]:
    return [summary, summary["inferred"]] if "inferred" in summary else [summary]


def leading_first(plan: PlanSummary, plain: Entry, adjusted: Entry | None) -> list[tuple[str, Entry]]:
    both = [("plain", plain), ("adjusted", adjusted)] if adjusted else [("plain", plain)]
    return both[::-1] if plan["leading"] == "adjusted" else both


def models_of(plan: PlanSummary, condition: Condition) -> list[tuple[str, ModelFit]]:
    """A condition's results under each model, the leading one first."""
    return leading_first(plan, condition, condition.get("adjusted"))


def lead(plan: PlanSummary, condition: Condition) -> ModelFit:
    return models_of(plan, condition)[0][1]


def adjustments(model: ModelSummary) -> str:
    return joined_with_and([noun(term) for term in model["adjustments"]])


def utility_name(model: ModelSummary) -> str:
    return f"{noun(model['utility'])} utility{' with loss aversion' * model['loss_aversion']}"


def split_findings(plan: PlanSummary) -> tuple[list[Finding], list[Finding]]:
    """Those that come before any α, and the rest."""
    first = [finding for finding in plan["findings"] if finding["code"] == "model_dependent"]
    return first, [finding for finding in plan["findings"] if finding not in first]


def headline(plan: PlanSummary) -> str:
    if not split_findings(plan)[0]:
        return _alpha_headline(plan)
    scored = [(c["scores"]["captured"], c["label"]) for c in plan["conditions"] if "captured" in c["scores"]]
    if not scored:
        return f"α moves severalfold with the model here. The {plan['leading']} one: {_alpha_headline(plan)}"
    opening = "α moves severalfold with the model here, so read the scores first. The answers capture"
    if len(plan["conditions"]) == 1:
        return f"{opening} {span(scored[0][0], tenths)} of what a maximiser gains over random choice."
    flattered = {
        label for f in plan["findings"] if f["code"] == "extreme_utility" for label in f["conditions"]
    }
    fair = [pair for pair in scored if pair[1] not in flattered] or scored
    fair.sort(key=lambda pair: pair[0]["median"])
    ends = dict.fromkeys(f"{tenths(score['median'])} in “{label}”" for score, label in (fair[0], fair[-1]))
    apart = f", apart from {len(scored) - len(fair)} with an extreme utility" * (len(fair) < len(scored))
    return f"{opening} {'from ' * (len(ends) > 1)}{' to '.join(ends)} of what a maximiser gains{apart}."


def _alpha_headline(plan: PlanSummary) -> str:
    conditions = plan["conditions"]
    fits = [lead(plan, condition) for condition in conditions]
    whose = " for the median subject" * plan["model"]["subjects"]
    if len(fits) == 1:
        alpha, best = fits[0]["alpha"], fits[0]["p_best"]
        value = f"at least {number(alpha['q05'])}"
        if not alpha["unbounded"]:
            value = (
                f"{number(alpha['median'])} (90% interval {number(alpha['q05'])} to {number(alpha['q95'])})"
            )
        text = f"α is {value}{whose}{'' if alpha['reliable'] else ', but this is unreliable'}."
        if _is_otherwise(verdict := conditions[0]["verdict"]):
            return f"{verdict['label']}. {text}"
        return (
            f"{text} By the fitted model, the best option is chosen {percent(best['median'])} of the time, "
            f"against {percent(best['chance'])} by chance."
        )
    alphas = [(fit["alpha"], condition["label"]) for fit, condition in zip(fits, conditions, strict=True)]
    bounded = [pair for pair in alphas if not pair[0]["unbounded"]]
    ranked = sorted(
        bounded if len(bounded) > 1 else alphas,
        key=lambda pair: pair[0]["q05" if pair[0]["unbounded"] else "median"],
    )
    low, high = (f"{span(alpha)} in “{label}”" for alpha, label in (ranked[0], ranked[-1]))
    left = len(alphas) - len(ranked)
    apart = f", apart from {left} with only a lower limit" if left else ""
    return f"Across {len(fits)} conditions, α{whose} runs from {low} to {high}{apart}."


def _is_otherwise(verdict: VerdictSummary) -> bool:
    """Whether the chooser follows something other than expected utility."""
    return verdict["seu_sensitive"] is False or verdict["code"] == "simple_rule"


def trust(plan: PlanSummary) -> tuple[bool, str]:
    """Whether the leading model can be relied on, and why."""
    conditions = plan["conditions"]
    (name, _), *others = models_of(plan, conditions[0])
    fits = [lead(plan, condition) for condition in conditions]
    if not all(fit["alpha"]["reliable"] for fit in fits):
        return False, "Do not rely on this: the sampler did not converge."
    terms = adjustments(plan["model"])
    subject = (
        f"The adjusted model, which allows for {terms}," if name == "adjusted" else "The plain softmax model"
    )
    failed = _failed(fits)
    settled = all(fit["diagnostics"]["converged"] for fit in fits)
    text = f"{subject} converged{'' if settled else ' for α, though not for every other quantity,'} " + (
        f"but fails these checks: {failed}." if failed else "and passed its checks."
    )
    for other, _ in others:
        if failed_too := _failed([dict(models_of(plan, condition))[other] for condition in conditions]):
            text += f" The {other} model fails: {failed_too}."
    if not failed and any(_is_otherwise(condition["verdict"]) for condition in conditions):
        return False, f"{text} But the choices do not all track expected utility, so see below what α means."
    return settled and not failed, text


def _failed(fits: list[ModelFit]) -> str:
    names = (check["name"] for fit in fits for check in fit["checks"] if not check["passed"])
    return ", ".join(name.replace("_", " ") for name in dict.fromkeys(names))


def meaning(plan: PlanSummary) -> str:
    """What α can and cannot say for this design."""
    model = plan["model"]
    if model["beliefs"] == "stated":
        weighted = " The adjusted α is for probabilities as the chooser weights them, by γ."
        scale = model.get("scale", "shared")
        unit = f" Its unit is each {scale}'s own range of prizes." * (scale != "shared")
        return (
            f"Probabilities are stated, so α measures agreement with expected utility, here with "
            f"{utility_name(model)}. 0 is random choice, and there is no upper limit.{unit}"
        ) + weighted * ("weighting" in model["adjustments"])
    if model["beliefs"] == "both":
        return "Some probabilities are stated and the other beliefs are inferred, under one set of utilities."
    return (
        "Beliefs are inferred from features, so α measures how consistently the choices follow some expected "
        "utility. It cannot show that the beliefs are sensible, or tell a maximiser from a minimiser."
    )


def verdicts(plan: PlanSummary) -> list[str]:
    """One sentence for each kind of chooser found, with its conditions where they differ."""
    kinds: dict[str, list[Condition]] = {}
    for condition in plan["conditions"]:
        kinds.setdefault(condition["verdict"]["label"], []).append(condition)
    if all(c["verdict"]["code"] == "consistent" for c in plan["conditions"]):  # which `meaning` has said
        return []
    if len(plan["conditions"]) == 1:
        return [plan["conditions"][0]["verdict"]["message"]]
    groups = sorted(kinds.values(), key=len)
    lines = []
    for group in groups:
        verdict, labels = group[0]["verdict"], [f"“{condition['label']}”" for condition in group]
        if len(groups) == 1:
            labels = ["every condition"]
        elif len(group) > _MOST_NAMED:
            more = [*labels[: _MOST_NAMED - 1], f"{len(group) - _MOST_NAMED + 1} more"]
            labels = [f"the other {len(group)} conditions"] if group is groups[-1] else more
        said = f"the verdict on the chooser is “{verdict['label'].lower()}”."
        lines.append(
            f"In {joined_with_and(labels)}" + (f": {verdict['message']}" if len(group) == 1 else f", {said}")
        )
    return lines


def controls_sentence(plan: PlanSummary) -> str:
    if not (controls := plan.get("controls")):
        return ""
    if missed := [control["name"] for control in controls if not control.get("identified")]:
        return (
            f"Of {len(controls)} control choosers, this design did not recognise {joined_with_and(missed)}."
        )
    return f"This design recognised all {len(controls)} control choosers."


def main_table(plan: PlanSummary, by: list[str]) -> Rows:
    conditions = plan["conditions"]
    names = [name for name, _ in models_of(plan, conditions[0])]
    alphas = [f"α, {name}" for name in names] if len(names) > 1 else ["α [90%]"]
    if plan["model"]["subjects"]:
        alphas[0] = f"median subject's {alphas[0]}"
    # Beside the captured score, the model's own figure would be a second answer to one question.
    gain = not any("captured" in condition.get("scores", {}) for condition in conditions)
    rows = []
    for condition in conditions:
        fits = [fit for _, fit in models_of(plan, condition)]
        unsure = doubt(fits[0]["alpha"]["reliable"])
        failures = sum(not check["passed"] for check in fits[0]["checks"])
        rows.append(
            [
                condition["label"],
                f"{condition['n_choices']:,}",
                *(span(fit["alpha"]) for fit in fits),
                percent(fits[0]["p_best"]["median"]) + unsure,
                *[percent(fits[0]["captured_share"]["median"]) + unsure] * gain,
                f"{failures} failed" if failures else "pass",
            ]
        )
    return [
        ", ".join(by) or "condition",
        "choices",
        *alphas,
        "p_best",
        *["fitted gain"] * gain,
        "checks",
    ], rows
