"""The scores of a fit, as tables and sentences."""

from collections.abc import Sequence
from typing import get_args

from seusens.report.numbers import span, tenths
from seusens.report.tables import Rows
from seusens.summaries.common import Interval
from seusens.summaries.fit import PlanSummary
from seusens.summaries.scores import ScoreName, Scores

MEANINGS: dict[ScoreName, str] = {
    "captured": "the expected utility gained by the chooser's own fitted utility, from 0% for random choice "
    "to 100% for a maximiser",
    "ev_captured": "the same for expected value, of which a risk-averse maximiser gains less than all",
    "standard_captured": "the same for the utility that was fixed in advance",
    "dominated": "how often a stochastically dominated option was taken, where there was one",
    "answered": "the share of questions with a clear answer",
}


def shown(scores: Sequence[Scores]) -> list[ScoreName]:
    """Those that some chooser has. `answered` is left out where it would be 100% in every row."""
    names = [name for name in get_args(ScoreName) if any(name in each for each in scores)]
    complete = all(each["answered"]["median"] == 1 for each in scores if "answered" in each)
    return [name for name in names if name != "answered" or not complete]


def score_text(score: Interval | None) -> str:
    return span(score, tenths) if score else "n/a"


def scores_table(plan: PlanSummary, by: list[str]) -> Rows | None:
    """None with nothing to show, as for a run that was saved without scores."""
    scores = [condition.get("scores", {}) for condition in plan["conditions"]]
    if not (names := shown(scores)):
        return None
    rows = [
        [condition["label"], *(score_text(own.get(name)) for name in names)]
        for condition, own in zip(plan["conditions"], scores, strict=True)
    ]
    return [", ".join(by) or "condition", *names], rows


def key(names: Sequence[str], standard: str | None = None) -> str:
    """What each of these columns means."""
    meanings = (
        f"{name} is {meaning}" + f" ({standard})" * (name == "standard_captured" and bool(standard))
        for name, meaning in MEANINGS.items()
        if name in names
    )
    return f"Counted from the answers: {'; '.join(meanings)}."


def differences_table(plan: PlanSummary) -> Rows:
    """A row for each pair of conditions and, along a numeric covariate, one for the slope."""
    trends = plan.get("score_trends", {})
    names = [name for name in shown([c.get("scores", {}) for c in plan["conditions"]]) if name in trends]
    rows: dict[str, dict[str, Interval]] = {}
    for name in names:
        if slope := trends[name].get("slope"):
            (covariate,) = plan["conditions"][0]["covariates"]
            rows.setdefault(f"For each unit of {covariate}", {})[name] = slope
        for pair in trends[name]["pairwise"]:
            rows.setdefault(f"“{pair['a']}” less “{pair['b']}”", {})[name] = pair
    return ["In percentage points", *names], [
        [label, *(points_text(row.get(name)) for name in names)] for label, row in rows.items()
    ]


def points_text(difference: Interval | None) -> str:
    return span(difference, lambda share: tenths(share).removesuffix("%")) if difference else "n/a"
