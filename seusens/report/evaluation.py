"""An evaluation's page, sentences, tables and figure, from its summary alone."""

import sys

from markupsafe import Markup
from matplotlib.figure import Figure

from seusens.report import usage
from seusens.report.chart import BLUE, ORANGE, draw_estimates, finish, new_rows
from seusens.report.fit import scores
from seusens.report.numbers import percent, two_places
from seusens.report.page import render
from seusens.report.tables import Rows, marked, track
from seusens.summaries.common import Interval
from seusens.summaries.evaluate import EvaluationSummary, RankedArm, SectionResult
from seusens.summaries.scores import ScoreName

ASKS = {
    "risk": "Lotteries, from plain choices to close calls",
    "dominance": "Options that are worse for any utility, shown plainly and with their outcomes split",
    "independence": "Pairs that differ only in what both options share",
    "ambiguity": "A known chance against each colour of a bag whose mix is unknown",
    "wording": "The same lotteries as percentages, frequencies, losses and two stages",
    "evidence": "A bet after a test that may be wrong",
    "information": "Whether a test is worth its price",
}


def evaluation_page(summary: EvaluationSummary) -> str:
    return render("evaluation.html", summary=summary, words=sys.modules[__name__], scores=scores, usage=usage)


def battery_name(summary: EvaluationSummary) -> str:
    battery = summary["battery"]
    forms = ", ".join(map(str, sorted({arm["form"] for arm in summary["arms"]})))
    name = f"{battery['name']} battery, version {battery['version']}, "
    name += f"form {forms}" if battery["form"] else f"forms {forms}"
    return name if len(battery["sections"]) == len(ASKS) else f"{name}, only {', '.join(battery['sections'])}"


def headlines(summary: EvaluationSummary) -> list[str]:
    return [f"{arm['label']} {headline(arm)}" for arm in summary["arms"]]


def headline(arm: RankedArm) -> str:
    """What follows the arm's name: how good it is, and then its clearest fault."""
    own, sections, flags = arm["scores"], arm["sections"], arm["flags"]
    if arm["doubt"]:
        said = f"has no rank: {arm['doubt']}."
    else:
        said = (
            f"captures {scores.score_text(own['captured'])} of the expected utility on offer, and answers "
            f"{percent(own['answered']['median'])} of the questions."
        )
    if flags:
        also = f" It also fails {', '.join(flags[1:])}." * (len(flags) > 1)
        return f"{said} It fails {flags[0]}. {sections[flags[0]]['message']}{also}"
    untested = [name for name, section in sections.items() if section["code"] == "untested"]
    if len(untested) == len(sections):
        return f"{said} No section could be tested."
    but = f", but {', '.join(untested)} could not be tested" if untested else ""
    return f"{said} No fault was found{but}."


def score_names(summary: EvaluationSummary) -> list[ScoreName]:
    """The answer rate stands beside the main score, even where it is 100%."""
    order: list[ScoreName] = ["captured", "answered", "ev_captured", "standard_captured", "dominated"]
    return [name for name in order if any(name in arm["scores"] for arm in summary["arms"])]


def leaderboard_table(summary: EvaluationSummary) -> Rows:
    def cell(arm: RankedArm, name: ScoreName) -> str:
        if name == "answered":
            return percent(arm["scores"][name]["median"])
        return "n/a" if name == "captured" and arm["doubt"] else scores.score_text(arm["scores"].get(name))

    names = score_names(summary)
    return ["Arm", "Rank", *names, "Fails"], [
        [
            arm["label"],
            str(arm["rank"] or "none"),
            *(cell(arm, name) for name in names),
            ", ".join(arm["flags"]),
        ]
        for arm in summary["arms"]
    ]


def differences_table(summary: EvaluationSummary) -> Rows:
    pairs: dict[tuple[str, str], dict[ScoreName, str]] = {}
    for each in summary["differences"]:
        pairs.setdefault((each["a"], each["b"]), {})[each["score"]] = scores.points_text(each)
    names = [name for name in score_names(summary) if any(name in pair for pair in pairs.values())]
    return ["Points of percentage", *names], [
        [f"“{a}” less “{b}”", *(pair.get(name, "n/a") for name in names)] for (a, b), pair in pairs.items()
    ]


def lead_sentence(summary: EvaluationSummary) -> str:
    """Whether the first arm is clearly ahead of the second."""
    if not (pair := next((each for each in summary["differences"] if each["score"] == "captured"), None)):
        return ""
    if pair["direction"] == "up":
        return f"{pair['a']} is ahead of {pair['b']} by {scores.points_text(pair)} points."
    return f"{pair['a']} and {pair['b']} lead, and cannot be told apart: {scores.points_text(pair)} points."


def profile_table(arm: RankedArm) -> Rows:
    sections = arm["sections"]
    low = min([0, *(each["score"]["q05"] for each in sections.values() if each["score"])])
    return ["Section", "Result", "captured", "", "predicted", "answered"], [
        [
            name,
            _result(each),
            scores.score_text(each["score"]),
            _bar(each["score"], low),
            "n/a" if each["expected"] is None else percent(each["expected"]),
            percent(each["answered"]),
        ]
        for name, each in sections.items()
    ]


def _result(section: SectionResult) -> str:
    if section["code"] == "untested":
        return "untested"
    return marked("fails" if section["flagged"] else "passes", not section["flagged"])


def _bar(score: Interval | None, low: float) -> Markup:
    return track(score, low, 1) if score else Markup()


def utility_sentence(arm: RankedArm) -> str:
    utilities = ", ".join(f"{two_places(value)} for ${prize}" for prize, value in arm["utility"].items())
    return f"Its fitted utility is {utilities}."


def main_figure(summary: EvaluationSummary) -> Figure | None:
    if not (arms := [arm for arm in summary["arms"] if "ev_captured" in arm["scores"]]):
        return None
    axes = new_rows("Captured, with 90% interval", "Arm", [arm["label"] for arm in arms])
    if ranked := [arm["scores"]["captured"] for arm in arms if arm["rank"]]:
        draw_estimates(axes, [row - 0.15 for row in range(len(ranked))], ranked, BLUE, "utility", rows=True)
    values = [arm["scores"]["ev_captured"] for arm in arms]
    draw_estimates(axes, [row + 0.15 for row in range(len(arms))], values, ORANGE, "value", rows=True)
    return finish(axes, "The expected utility and the expected value that each arm captures", percent="x")
