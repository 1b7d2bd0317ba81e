"""The subjects of a fit, counted by their verdicts."""

from collections import Counter

from seusens.report.fit.words import lead
from seusens.report.numbers import percent
from seusens.report.tables import Rows
from seusens.summaries.fit import Condition, PlanSummary

_MOST_IN_WORDS = 4  # conditions. Any more are counted together


def _counted(plan: PlanSummary, condition: Condition) -> Counter[str]:
    """By label. Empty without subjects, and for a run that was saved without their verdicts."""
    fit = lead(plan, condition)
    individuals = fit["subjects"]["individuals"] if "subjects" in fit else []
    return Counter(each["verdict"]["label"] for each in individuals if "verdict" in each)


def sentences(plan: PlanSummary) -> list[str]:
    several = len(plan["conditions"]) > 1
    counts = {f" in “{c['label']}”" * several: own for c in plan["conditions"] if (own := _counted(plan, c))}
    if len(counts) > _MOST_IN_WORDS:
        counts = {", counted once in each of their conditions": sum(counts.values(), Counter())}
    return [
        f"Verdicts on the {own.total():,} subjects{where}: "
        + "; ".join(f"{count:,} “{label[0].lower()}{label[1:]}”" for label, count in own.most_common())
        + "."
        for where, own in counts.items()
    ]


def table(plan: PlanSummary, condition: Condition) -> Rows:
    counts = _counted(plan, condition)
    rows = [[label, f"{count:,}", percent(count / counts.total())] for label, count in counts.most_common()]
    return ["Verdict", "Subjects", "Share"], rows
