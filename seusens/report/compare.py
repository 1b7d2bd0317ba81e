"""A comparison's page and figures, from its summary alone."""

from matplotlib.figure import Figure

from seusens.report import compare_tables
from seusens.report.chart import BLUE, draw_estimates, finish, new_rows
from seusens.report.fit import scores
from seusens.report.page import render
from seusens.report.tables import doubt
from seusens.summaries.compare import CompareSummary, Ranking


def compare_page(summary: CompareSummary) -> str:
    return render(
        "compare.html",
        summary=summary,
        ranked=ranked(summary),
        tables=compare_tables,
        draw=estimates,
        scores=scores,
    )


def ranked(summary: CompareSummary) -> list[Ranking]:
    """The rankings in which at least two choosers have a rank."""
    return [each for each in summary["rankings"] if sum(bool(row["rank"]) for row in each["choosers"]) > 1]


def estimates(ranking: Ranking) -> Figure:
    """What the choosers are ranked by."""
    rows, name = [row for row in ranking["choosers"] if row["rank"]], compare_tables.measure_name(ranking)
    scored, names = name != "α", [row["name"] for row in rows]
    axes = new_rows(f"{name}, with 90% interval", "Chooser", names, xscale="linear" if scored else "log")
    values = [row["ranked_score"] if scored else row["alpha"] for row in rows]
    draw_estimates(axes, range(len(rows)), values, BLUE, "" if scored else ranking["model"], rows=True)
    return finish(axes, f"{name} and its 90% interval for each chooser that has a rank", percent="x" * scored)


def main_figure(summary: CompareSummary) -> Figure | None:
    """The choosers of the first ranking or, with none to rank, the models of the first set of answers."""
    if rankings := ranked(summary):
        return estimates(rankings[0])
    comparisons = [*summary.get("theories", []), *summary["comparisons"]]
    if not (comparison := next((each for each in comparisons if each["models"]), None)):
        return None
    names = [model["name"] for model in comparison["models"]]
    behind, se = ([m[key] for m in comparison["models"]] for key in ("elpd_difference", "difference_se"))
    axes = new_rows("elpd less the best's, ± se" + doubt(comparison["reliable"]), "Model", names)
    axes.errorbar(behind, range(len(names)), xerr=se, fmt="o", color=BLUE)
    return finish(axes, f"How far each model of {comparison['data']} predicts behind the best")
