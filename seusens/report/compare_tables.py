"""A comparison as rows of text, for the page and the terminal."""

from seusens.model.parts import noun
from seusens.report.fit.scores import score_text, shown
from seusens.report.numbers import percent, probability, span, tenths
from seusens.report.ppc_tables import with_se
from seusens.report.tables import Rows
from seusens.summaries.compare import CompareSummary, ModelComparison, RankedChooser, Ranking

_VISIBLE = 0.0005  # in a share that is shown to a tenth of a percent


def models_table(comparison: ModelComparison) -> Rows:
    rows = [
        [
            row["name"],
            with_se({"value": row["elpd"], "se": row["se"]}),
            with_se({"value": row["elpd_difference"], "se": row["difference_se"]}) if place else "",
            *([] if row["p_loo"] is None else [f"{row['p_loo']:,.1f}", f"{row['n_high_pareto_k']:,}"]),
        ]
        for place, row in enumerate(comparison["models"])
    ]
    header = ["Model", "elpd", "Behind the best", "p_loo", f"High k of {comparison['n_problems']:,}"]
    return header[: len(rows[0]) if rows else 0], rows


def everyone(ranking: Ranking) -> list[RankedChooser]:
    return [*ranking["choosers"], *ranking.get("unranked", [])]


def measure_name(ranking: Ranking) -> str:
    return ranking.get("rank_by", "alpha").replace("alpha", "α")


def choosers_table(ranking: Ranking) -> Rows:
    """The rank, and beside it what it goes by."""
    rows, name = everyone(ranking), measure_name(ranking)
    columns = {
        "Chooser": [row["name"] for row in rows],
        "Rank [90%]": [
            f"{row['rank']} [{row['rank_q05']}, {row['rank_q95']}]" if row["rank"] else "none" for row in rows
        ],
    }
    for score in shown([row.get("scores", {}) for row in rows]):
        if score == name:
            columns[score] = [score_text(row["scores"].get(score)) for row in rows]
            moved = (
                row["ranked_score"]["median"] - row["scores"][score]["median"] for row in rows if row["rank"]
            )
            if any(abs(change) > _VISIBLE for change in moved):
                columns["On shared problems"] = [score_text(row.get("ranked_score")) for row in rows]
    alpha = {f"{ranking['model'].capitalize()} α [90%]": [span(row["alpha"]) for row in rows]}
    chances = {
        "P(above next)": ["" if (p := row["p_above_next"]) is None else probability(p) for row in rows]
    }
    best = {"p_best": [percent(row["p_best"]["median"]) for row in rows]}
    columns |= alpha | chances | best if name == "α" else chances | alpha
    columns["Kind"] = [row["verdict"]["label"] for row in rows]
    return list(columns), [list(cells) for cells in zip(*columns.values(), strict=True)]


def other_scores_table(ranking: Ranking) -> Rows | None:
    rows = everyone(ranking)
    names = [name for name in shown([row.get("scores", {}) for row in rows]) if name != measure_name(ranking)]
    cells = [[row["name"], *(score_text(row["scores"].get(name)) for name in names)] for row in rows]
    return (["Chooser", *names], cells) if names else None


def losses_table(ranking: Ranking) -> Rows | None:
    """A column for each cause of lost utility, for the choosers that have an adjusted model."""
    losses = {row["name"]: lost for row in everyone(ranking) if (lost := row.get("lost_utility"))}
    causes = list(dict.fromkeys(cause for lost in losses.values() for cause in lost))
    rows = [
        [name, *(span(lost[cause], tenths) if cause in lost else "n/a" for cause in causes)]
        for name, lost in losses.items()
    ]
    return (["Chooser", *map(noun, causes)], rows) if rows else None


def remarks(ranking: Ranking) -> list[str]:
    """Why some have no rank, and the cautions."""
    unranked: dict[str, list[str]] = {}
    for row in ranking.get("unranked", []):
        unranked.setdefault(row["reason"], []).append(row["name"])
    return [
        *(f"No rank for {'; '.join(names)}: {why}." for why, names in unranked.items()),
        *ranking["cautions"],
    ]


def findings(summary: CompareSummary) -> list[str]:
    """Those of the fits, each said once for all the runs that have it."""
    runs: dict[tuple[str, str], list[str]] = {}
    for finding in summary.get("findings", []):
        runs.setdefault((finding["code"], finding["message"]), []).append(finding["run"])
    return [f"{code}, in {', '.join(names)}: {message}" for (code, message), names in runs.items()]
