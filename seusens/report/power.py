"""A power analysis's report.html, from its summary alone."""

from itertools import cycle
from typing import Any

import numpy as np
from markupsafe import Markup

from seusens.report import power_words
from seusens.report.chart import BLUE, GREEN, INK, MUTED, ORANGE, PURPLE, RED, Axis, Chart
from seusens.report.numbers import percent
from seusens.report.page import render

Summary = dict[str, Any]
_PANELS = {
    "power": ("Power", Axis(low=0, high=1, label=percent)),
    "width": ("Width of log α's 90% interval", Axis(low=0)),
    "smallest_ratio": ("Smallest detectable ratio", Axis()),
}


def power_page(summary: Summary) -> str:
    curves = {
        "repeats": _curves(summary, "repeats", "conditions"),
        "conditions": _curves(summary, "conditions", "repeats"),
    }
    return render("power.html", summary=summary, curves=curves, words=power_words)


def _curves(summary: Summary, varied: str, held: str) -> Summary:
    """The panels, and the key to their colours."""
    last, others = summary["fits"][-1], cycle((ORANGE, GREEN, PURPLE, RED, MUTED))
    rows = [row for row in summary["curves"] if row[held] == last[held]]
    counts = sorted({row[varied] for row in rows})
    colours = {count: BLUE if count == last[varied] else next(others) for count in counts}
    lines = [(colours[count], [row for row in rows if row[varied] == count]) for count in counts]
    key = {f"{count} {varied[:-1] if count == 1 else varied}": colours[count] for count in counts}
    return {"panels": [_panel(summary, name, lines) for name in _PANELS], "key": key | {"real fits": INK}}


def _with_errors(rows: list[Summary], name: str) -> tuple[list[float], Any, Any, Any]:
    rows = [row for row in rows if row.get(name) is not None]
    y, error = (np.array([row[key] for row in rows]) for key in (name, f"{name}_mcse"))
    return [row["problems"] for row in rows], y, y - error, y + error


def _panel(summary: Summary, name: str, lines: list[tuple[str, list[Summary]]]) -> tuple[str, Markup]:
    (title, axis), last = _PANELS[name], summary["fits"][-1]
    sizes = [row["problems"] for _, rows in lines for row in rows]
    ends = [min(sizes), max(sizes)]
    chart = Chart(Axis("Problems in each condition", ends[0], ends[1], log=True), axis)
    if name != "width":
        wanted = summary["target"] if name == "power" else summary["effect"]["ratio"]
        chart.line(ends, [wanted, wanted], MUTED, 1, dashed=True)
    for colour, rows in lines:
        x, y, low, high = _with_errors(rows, name)
        if colour == BLUE:
            chart.band(x, low, high, BLUE)
        chart.line(x, y, colour, 3 if colour == BLUE else 1.3)
        if len(x) == 1:
            chart.dots(x, y, colour)
    real = [run for run in summary["fits"] if run["repeats"] == last["repeats"] and not run["pilot"]]
    x, y, low, high = _with_errors(real, name)
    chart.intervals(x, low, high, INK)
    chart.dots(x, y, INK)
    return title, chart.image(f"{title}, by the number of problems")
