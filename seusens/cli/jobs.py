"""What most commands do: choose a folder, run the public function of their name, and show its result."""

import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from typer import Exit, echo

import seusens
from seusens.cli.flags import Command, Keywords, Quiet, Strict, takes
from seusens.cli.progress import showing_progress
from seusens.cli.terminal import plain
from seusens.public import Arguments
from seusens.results.folder import results_folder
from seusens.summaries.scores import RequirementOutcome

Show = Callable[[Any, Path], None]
DefaultFolder = Callable[[str, Keywords], Path]


def _new_folder(command: str, given: Keywords) -> Path:
    return results_folder(None, command)


def run_job(command: str, given: Keywords, quiet: bool, folder: DefaultFolder) -> tuple[Any, Path]:
    job, out = getattr(seusens, command), given.get("out") or folder(command, given)
    keywords: Keywords = given | {"out": out}
    runs = keywords.pop("runs", ())  # `compare` takes them one by one
    with showing_progress(quiet) as progress:
        if "progress" in inspect.signature(job).parameters:
            keywords["progress"] = progress
        return job(*runs, **keywords), out


def stop_unless_met(requirements: Sequence[RequirementOutcome], quiet: bool) -> None:
    """One that is not met is an error, so it is printed even when `quiet`."""
    for outcome in requirements:
        if not (outcome["passed"] and quiet):
            echo(f"The requirement {plain(outcome['message'])}", err=not outcome["passed"])
    if not all(outcome["passed"] for outcome in requirements):
        raise Exit(1)


def shows(
    declared: type[Arguments], folder: DefaultFolder = _new_folder, *, judged: bool = False
) -> Callable[[Show], Command]:
    """Make a command of a function that prints a result. A `judged` result may fail under --strict."""

    def decorate(show: Show) -> Command:
        def run(given: Keywords, quiet: Quiet = False) -> Any:
            result, out = run_job(show.__name__, given, quiet, folder)
            if not quiet:
                show(result, out)
            if "require" in given:
                stop_unless_met(result.summary["requirements"], quiet)
            return result

        def with_strict(given: Keywords, quiet: Quiet = False, strict: Strict = False) -> None:
            if not run(given, quiet).passed and strict:
                raise Exit(1)

        command = takes(declared)(with_strict if judged else run)
        command.__name__, command.__doc__ = show.__name__, show.__doc__
        return command

    return decorate
