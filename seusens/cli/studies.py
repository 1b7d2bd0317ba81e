"""The commands that put a study to a language model."""

import json
from pathlib import Path

import typer
from typer import Exit

import seusens
from seusens import arguments
from seusens.cli.fits import show_fit
from seusens.cli.flags import Keywords, Quiet, Strict, takes
from seusens.cli.jobs import run_job, stop_unless_met
from seusens.cli.terminal import plain, say, show_table
from seusens.results.folder import REPORT


def _study_folder(command: str, given: Keywords) -> Path:
    return Path("results", Path(given["study"]).stem)


@takes(arguments.Collect)
def collect(given: Keywords, quiet: Quiet = False) -> None:
    """Put a study's design to a language model, and write its choices.

    Run it again to resume: no answer in the log is asked for twice. Results go to results/STUDY
    unless --out is given.

    Example: seusens collect study.toml --out results/study --dry-run
    """
    result, out = run_job("collect", given, quiet, _study_folder)
    if not quiet:
        if "dry_run" in given:
            show_plan(result, given.get("limit"))
        else:
            show_collection(result, out)
    stop_if_unfinished(result)


@takes(arguments.Study)
def study(given: Keywords, quiet: Quiet = False, strict: Strict = False) -> None:
    """Run a whole study: design, collect, fit, check and report.

    Run it again to resume: finished stages are kept. Results go to results/STUDY unless --out is given.
    To see the prompts first, use `seusens collect STUDY --dry-run`.

    Example: seusens study study.toml --out results/study
    """
    from seusens.report.study_words import check_lines

    result, out = run_job("study", given, quiet, _study_folder)
    if not quiet:
        show_collection(result.collection, out)
    stop_if_unfinished(result.collection)
    if not quiet:
        say(f"Kept from the last run: {', '.join(result.reused)}.\n" if result.reused else "")
        show_fit(result.fit.summary)
        say("\n".join(["", *check_lines(result.summary["checks"]), "", f"Report: {out / REPORT}"]))
    stop_unless_met(result.summary["fit"].get("requirements", []), quiet)
    if strict and not result.passed:
        raise Exit(1)


def stop_if_unfinished(result: "seusens.Collection") -> None:
    if result.last_error is not None:
        message = f"{result.n_to_ask} questions are still to ask. Last failure: {result.last_error}"
        typer.echo(f"Error: {plain(message)}\nEvery answer is saved. Run this again to resume.", err=True)
        raise typer.Exit(1)
    if result.stopped:
        message = f"Stopped at the budget, with {result.n_to_ask} questions still to ask."
        typer.echo(f"{message}\nEvery answer is saved. Run this again with a larger one to resume.", err=True)
        raise typer.Exit(1)


def show_plan(result: "seusens.Collection", limit: int | None) -> None:
    from seusens.report import usage

    total = len(result.questions)
    for question in result.questions[:: total // len(result.counts)]:
        levels = [f"{name} {level}" for name, level in question.condition.items()]
        say(f"--- {', '.join([f'Trial {question.trial}', *levels])}\n{json.dumps(question.request)}")
        for message in question.messages:
            say(f"[{message['role']}]\n{message['content']}\n")
    for note in result.notes:
        say(note)
    calls = result.n_to_ask if limit is None else min(limit, result.n_to_ask)
    say(f"{calls} calls to make. The study has {total} questions, {total - result.n_to_ask} already asked.")
    if calls:
        arms = result.estimate.to_dict("records")
        show_table(*usage.tokens_table(arms), "\nThey should use about:")
        say("\n".join(usage.estimate_notes(arms)))


def show_collection(result: "seusens.Collection", out: Path) -> None:
    from seusens.collecting.collection import usage_records
    from seusens.collecting.job import PROBABILITIES_NAME
    from seusens.report import usage
    from seusens.report.numbers import percent

    counts = result.counts
    show_table(list(counts.columns), counts.itertuples(index=False))
    for note in result.notes:
        say(note)
    for status, advice in (
        ("unclear", "Set structured = true or an answer_pattern in [prompt]"),
        ("cut off", "Raise max_tokens, or set read_cut_off = true in [prompt]"),
    ):
        replies = result.answers["reply"][result.answers["status"] == status].fillna("")
        if len(replies):
            say(f"{status.capitalize()}, such as {replies.iloc[0][:120]!r}. {advice}.")
    if arms := usage_records(result):
        show_table(*usage.tokens_table(arms), "\nThe calls in the log have used:")
        say("\n".join(usage.usage_notes(arms)))
    if result.probabilities is not None:
        given, masses = result.logprobs["with_probabilities"], result.logprobs["no_label"]
        no_label = percent((masses * given).sum() / given.sum())
        say(f"{given.sum():,} answers have log-probabilities, with {no_label} of the mass on no label.")
        say(f"Choice probabilities: {out / PROBABILITIES_NAME}")
    say(f"{result.n_new} new replies. Choices: {out / 'choices.csv'}")
