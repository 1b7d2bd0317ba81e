"""Designs and whole studies in sentences and rows, for the page and the terminal alike."""

from typing import Final

from seusens.report.numbers import number, percent
from seusens.report.tables import Rows
from seusens.summaries.common import Outcome
from seusens.summaries.planning import DesignSummary
from seusens.summaries.study import CollectionSummary

CHECKS = {"ppc": "Posterior predictive checks", "sbc": "Calibration near the posterior"}
_SHARES: Final = ("first", "first_by_chance")
_TARGETS = {
    "alpha": "log α",
    "utilities": "a utility",
    "weighting": "log γ",
    "ambiguity": "ambiguity aversion",
}


def design_lines(design: DesignSummary) -> list[str]:
    lines = [design["description"]]
    if optimised := design.get("optimised"):
        lines.append(
            f"For α near {optimised['alpha']:g}, the 90% interval of {_TARGETS[optimised['target']]} "
            f"should be about {number(optimised['width'])} wide, "
            f"against {number(optimised['random_width'])} with random menus. "
            "The adjusted model's can come out wider: `seusens power` checks by real fits."
        )
    return lines + design.get("notes", [])


def answers_table(collection: CollectionSummary) -> Rows:
    tallies = collection["conditions"]
    catches = any(tally["catch_answered"] for tally in tallies)
    rows = [
        [
            tally["label"],
            f"{tally['asked']:,}",
            f"{tally['answered']:,}",
            *(percent(tally[key] / tally["answered"]) if tally["answered"] else "n/a" for key in _SHARES),
            *[f"{tally['catch_passed']} of {tally['catch_answered']}"] * catches,
        ]
        for tally in tallies
    ]
    header = ["condition", "asked", "clear answers", "chose the first", "by chance"]
    return header + ["catch trials passed"] * catches, rows


def check_lines(checks: dict[str, Outcome]) -> list[str]:
    return [
        f"{CHECKS[name]}: {'passed' if c['passed'] else 'failed'}. {c['verdict']}"
        for name, c in checks.items()
    ]
