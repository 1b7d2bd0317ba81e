"""What a reader must know before quoting a ranking."""

from collections.abc import Callable, Sequence

import numpy as np

from seusens.comparing.choosers import Chooser
from seusens.comparing.measure import Measure
from seusens.comparing.scales import own_range
from seusens.comparing.scores import fingerprint
from seusens.report.numbers import percent

_MOST_NAMED = 8


def cautions_of(ranked: Sequence[Chooser], measure: Measure, shared_problems: int | None) -> list[str]:
    answers = [fingerprint([chooser.rule.merged.choices]) for chooser in ranked]
    skipping = _named(ranked, _answered)
    doubted = _named(ranked, lambda each: each.condition["verdict"]["seu_sensitive"] is False and _kind(each))
    cautions: dict[str, object] = {
        "Some of these are the same answers, fitted twice.": len(set(answers)) < len(answers),
        f"Some questions went unanswered, and may be the hardest. Share answered: {skipping}.": skipping,
        f"Not all of these track expected utility: {doubted}.": doubted,
    }
    cautions |= _of_scores(ranked, measure, shared_problems) if measure.score else _of_alpha(ranked, measure)
    return [text for text, applies in cautions.items() if applies]


def _of_scores(ranked: Sequence[Chooser], measure: Measure, shared: int | None) -> dict[str, object]:
    most = max(
        (len(set(each.rule.choices.problems[each.rule.choices.problem])) for each in ranked), default=0
    )
    unsettled = _named(ranked, lambda each: not each.leading["utility_intervals"]["reliable"])
    return {
        "These choosers have few problems in common, and a score depends on how hard the problems are. The "
        "ranks hold only if the problems were drawn in the same way for all.": len(ranked) > 1 and not shared,
        f"The ranks go by the {shared or 0:,} problems that all of them answered, so that skipping the close "
        "calls earns nothing.": shared and shared < most,
        f"The fitted utility is unreliable, and so is captured: {unsettled}.": unsettled
        and measure.score == "captured",
    }


def _of_alpha(ranked: Sequence[Chooser], measure: Measure) -> dict[str, object]:
    rules = [chooser.rule.merged for chooser in ranked]
    inferred = any(rule.spec.beliefs == "inferred" for rule in rules)
    features = {rule.choices.features.tobytes() for rule in rules if rule.choices.features is not None}
    widths = [np.ptp(ends) for rule in rules if (ends := own_range(rule))]
    limits = _named(ranked, lambda each: measure.fit_of(each)["alpha"]["unbounded"])
    failing = _named(
        ranked, lambda each: not all(check["passed"] for check in measure.fit_of(each)["checks"])
    )
    return {
        "Beliefs are inferred, so this ranks consistency with some ranking of the alternatives, and not "
        "agreement with expected utility.": inferred,
        "The features have the same spread but other values, which can move α.": inferred
        and len(features) > 1,
        "The menus differ. That moves p_best and the scores, and α too unless the model is right.": (
            len({fingerprint([rule.choices], answers=False) for rule in rules}) > 1
        ),
        "The ranges of prizes differ, and each α is in units of its own. So the same answers at higher "
        "stakes have the same α.": len(set(widths)) > 1,
        f"Only a lower limit on α is known, so the rank rests on the prior: {limits}.": limits,
        f"The model fails a check, so α may mislead: {failing}.": failing,
        "Not every run has an adjusted model, so the plain α is ranked.": not measure.adjusted
        and any(chooser.run.summary["leading"] == "adjusted" for chooser in ranked),
    }


def _answered(chooser: Chooser) -> str:
    return percent(chooser.tallies["answered"].value) if chooser.condition["n_missing"] else ""


def _kind(chooser: Chooser) -> str:
    return chooser.condition["verdict"]["label"].lower()


def _named(choosers: Sequence[Chooser], remark: Callable[[Chooser], str | bool]) -> str:
    """Those of whom the remark is true, or with its text."""
    names = [each.name + f" ({said})" * (said is not True) for each in choosers if (said := remark(each))]
    more = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED]) + f"; and {more} more" * (more > 0)
