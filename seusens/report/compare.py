"""A comparison's report.html, from its summary alone."""

import math
from typing import Any

from seusens.report.compare_tables import choosers_table, models_table
from seusens.report.numbers import number
from seusens.report.page import render
from seusens.report.tables import Rows, track

Summary = dict[str, Any]


def compare_page(summary: Summary) -> str:
    return render("compare.html", summary=summary, models_table=models_table, choosers_table=_drawn)


def _drawn(ranking: Summary) -> Rows:
    """The table of choosers, with each α drawn beside its figures."""
    header, rows = choosers_table(ranking)
    alphas = [row["alpha"] for row in ranking["choosers"] if row["rank"]]
    if len(alphas) > 1:
        low, high = min(alpha["q05"] for alpha in alphas), max(alpha["q95"] for alpha in alphas)
        header.insert(2, f"{number(low)} to {number(high)}, log scale")
        for row, chooser in zip(rows, ranking["choosers"], strict=True):
            row.insert(2, track(chooser["alpha"], low, high, scale=math.log) if chooser["rank"] else "")
    return header, rows
