"""Posterior predictive checks as a page, and as a section of another."""

from typing import Any

from markupsafe import Markup

from seusens.report.fit.figures import choice_by_gap
from seusens.report.page import FEW, MOST_PANELS, render
from seusens.report.ppc_tables import fit_name, grids, held_out_table
from seusens.report.tables import Rows

Summary = dict[str, Any]
_LONGEST_HEADING = 10


def ppc_page(summary: Summary) -> str:
    return render("ppc.html", summary=summary, section=ppc_section(summary))


def ppc_section(found: Summary) -> Markup:
    """From the result of `predictive_checks`. Its headings are h3."""
    fits = found["fits"]
    named = [(fit_name(fit, fits), fit) for fit in fits]
    drawn = [(name, fit) for name, fit in named if fit["leading"] and fit["gap_curve"]["gap"]]
    return Markup(
        render(
            "ppc_section.html",
            fits=named,
            conditions=len({fit["condition"] for fit in fits}),
            grids=[(name, _upright(*grid)) for name, grid in grids(fits, len(fits))],
            held_out=held_out_table(fits),
            panels=[(name, choice_by_gap(fit)) for name, fit in drawn[:MOST_PANELS]],
        )
    )


def _upright(header: list[str], rows: list[list[str]]) -> Rows:
    """Conditions get the rows if they are too many, or too long in name, to head columns."""
    rows = [[name.replace("_", " "), *cells] for name, *cells in rows]
    if len(header) <= FEW + 1 and max(map(len, header)) <= _LONGEST_HEADING:
        return header, rows
    checks, *conditions = map(list, zip(header, *rows, strict=True))
    return ["Condition", *checks[1:]], conditions
