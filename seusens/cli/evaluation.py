"""The command that puts the standard battery to language models."""

import re
from pathlib import Path

from typer import Exit

from seusens import arguments
from seusens.cli.fits import show_evaluation
from seusens.cli.flags import Keywords, Quiet, Strict, takes
from seusens.cli.jobs import run_job, stop_unless_met
from seusens.cli.studies import show_collection, show_plan, stop_if_unfinished
from seusens.cli.terminal import say


def _own_folder(command: str, given: Keywords) -> Path:
    """The same on every run, so that it resumes."""
    name = Path(given["arms"]).stem if "arms" in given else re.sub(r"[^\w.-]+", "-", given.get("model", ""))
    return Path("results", f"{command}-{name}" + f"-form-{given.get('form')}" * ("form" in given))


@takes(arguments.Evaluate)
def evaluate(given: Keywords, quiet: Quiet = False, strict: Strict = False) -> None:
    """Put a standard battery of decisions to language models: score them, and name their faults.

    Run it again to resume. Results go to results/evaluate-NAME unless --out is given.

    Example: seusens evaluate --model SmolLM2-135M-Instruct --base-url http://127.0.0.1:8080/v1 --out run
    """
    result, out = run_job("evaluate", given, quiet, _own_folder)
    if "dry_run" in given:
        return None if quiet else show_plan(result.collection, given.get("limit"))
    if not quiet:
        show_collection(result.collection, out)
    stop_if_unfinished(result.collection)
    if not quiet and result.summary["arms"]:
        say("")
        show_evaluation(result.summary, out)
    elif not quiet:
        say(f"{result} Run this again to go on.")
    stop_unless_met(result.summary["requirements"], quiet)
    if strict and not result.passed:
        raise Exit(1)
