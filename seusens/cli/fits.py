"""The commands that read choices, fit them, and compare or report fits."""

from pathlib import Path
from typing import Annotated

from typer import Option

import seusens
from seusens import arguments
from seusens.cli.flags import Keywords, Quiet, takes
from seusens.cli.jobs import shows
from seusens.cli.terminal import say, show_table
from seusens.errors import InputError
from seusens.files import write_text
from seusens.results.folder import REPORT
from seusens.summaries.evaluate import EvaluationSummary
from seusens.summaries.fit import FitSummary


@shows(arguments.Fit, judged=True)
def fit(result: "seusens.FitResult", out: Path) -> None:
    """Estimate α, check the fit, and write a report.

    Example: seusens fit choices.csv --features features.csv --consequences 3 --by temperature --out run
    """
    show_fit(result.summary)
    say(f"\nReport: {out / REPORT}")


def show_fit(summary: FitSummary) -> None:
    from seusens.report.fit import contrasts, regressions, scores, subjects, words

    if account := summary.get("input"):
        say("\n".join([*account["lines"], ""]))
    for plan in words.plans_of(summary):
        if plan is not summary:
            say("\nThe same choices, with beliefs inferred from the features:")
        first, rest = words.split_findings(plan)
        for finding in first:
            say(f"{finding['code']}: {finding['message']}\n")
        if counted := scores.scores_table(plan, summary["by"]):
            show_table(*counted)
            say("")
        show_table(*words.main_table(plan, summary["by"]))
        say("")
        if regressions.leading(plan):
            show_table(*regressions.overview(plan))
            say("")
        lines = [contrasts.trend_sentence(plan), words.trust(plan)[1], words.meaning(plan)]
        lines += [*words.verdicts(plan), *subjects.sentences(plan), words.controls_sentence(plan)]
        say("\n".join(filter(None, lines)))
        for finding in rest:
            say(f"\n{finding['code']}: {finding['message']}")


def show_evaluation(summary: EvaluationSummary, out: Path) -> None:
    from seusens.report import evaluation

    show_table(*evaluation.leaderboard_table(summary), title=f"The {evaluation.battery_name(summary)}")
    lines = filter(None, [evaluation.lead_sentence(summary), *evaluation.headlines(summary)])
    say("\n" + "\n\n".join([*lines, f"Report: {out / REPORT}"]))


@takes(arguments.Inspect)
def inspect(
    given: Keywords,
    draft: Annotated[
        Path | None, Option("--draft", metavar="FILE", help="Save the mapping as a new file, to edit.")
    ] = None,
) -> None:
    """Show how a file of choices is understood, and draft its mapping.

    Example: seusens inspect choices.csv --join problems.csv --draft mapping.toml
    """
    if draft and draft.exists():
        raise InputError(f"{draft} exists already. Give --draft a new name.")
    result = seusens.inspect(**given)
    say(str(result))
    if draft:
        write_text(draft, result.mapping)
        say(f"\nSaved the mapping. Use it with --mapping {draft}")
    if result.error:
        raise result.error


@shows(arguments.Compare)
def compare(result: "seusens.Comparison | seusens.Evaluation", out: Path) -> None:
    """Rank choosers by their scores, and compare models or theories of the same choices by prediction.

    Runs of `seusens evaluate` are joined into one leaderboard.

    Example: seusens compare results/crra results/cara --out results/comparison
    """
    from seusens.report import compare_tables as tables

    summary = result.summary
    if summary["command"] == "evaluate":
        return show_evaluation(summary, out)
    for kind, comparisons in (("Theories", summary.get("theories", [])), ("Models", summary["comparisons"])):
        for comparison in [each for each in comparisons if each["whole"]] or comparisons:
            title = f"{kind} of {comparison['data']}, on problems left out"
            show_table(*tables.models_table(comparison), title=title)
            say(f"{comparison['message']}\n")
    if not summary["comparisons"] and "theories" not in summary:
        say("No two models were fitted to the same answers, so none can be compared by prediction.\n")
    for ranking in summary["rankings"]:
        header, rows = tables.choosers_table(ranking)
        title = f"Choosers in {', '.join(ranking['runs'])}, by {tables.measure_name(ranking)}"
        show_table(header[:-1], [row[:-1] for row in rows], title=title)
        overall = [each["message"] for each in ranking["overall"]]
        say("\n".join([ranking["message"], *overall, *tables.remarks(ranking), ""]))
        for title, table in (
            ("Other scores", tables.other_scores_table(ranking)),
            ("Where each loses utility", tables.losses_table(ranking)),
        ):
            if table:
                show_table(*table, title=title)
                say("")
    for finding in tables.findings(summary):
        say(f"{finding}\n")
    for reason in summary["not_comparable"]:
        say(f"{reason}\n")
    say(f"Report: {out / REPORT}")


@takes(arguments.Report)
def report(given: Keywords, quiet: Quiet = False) -> None:
    """Rebuild the HTML from saved results, without sampling.

    Example: seusens report results/fit-1
    """
    path = seusens.rebuild_report(**given)
    if not quiet:
        say(f"Report: {path}")
