"""The steps of a comparison."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from seusens import arguments
from seusens.analysis.scores import Standard
from seusens.comparing.leaderboard import is_evaluation, join_evaluations
from seusens.comparing.models import compare_fits, compare_models
from seusens.comparing.ranking import rank_choosers
from seusens.comparing.result import Comparison
from seusens.comparing.theories import check_theories_apply, fit_theories
from seusens.errors import InputError
from seusens.progress import Progress, silent
from seusens.public import spell_checked
from seusens.results.evaluation import Evaluation
from seusens.results.fit import FitResult, Run, open_run
from seusens.results.folder import results_folder
from seusens.results.provenance import provenance
from seusens.sampling.engines import get_engine
from seusens.settings import Folder, RunSettings
from seusens.summaries.common import FORMAT_VERSION
from seusens.summaries.compare import CompareSummary

Compared = Run | Evaluation


@spell_checked
def compare(
    *runs: Compared | Sequence[Compared] | Mapping[str, Compared],
    rank_by: str | None = None,
    standard: str | Sequence[float] | None = None,
    theories: bool = False,
    folds: int = 0,
    out: Folder | None = None,
    seed: int = RunSettings.seed,
    jobs: int | None = None,
    engine: str = RunSettings.engine,
    progress: Progress = silent,
) -> Comparison | Evaluation:
    """Compare the models that were fitted to the same answers, and rank the choosers.

    `runs` are fits or their folders, or a dict that names them. Problems are left out one at a time by
    importance sampling or, with `folds`, by that many real refits. `rank_by` is "captured", "ev_captured",
    "standard_captured" or "alpha". `theories` fits expected utility and its two rivals to each run's answers.
    Runs of `evaluate` are joined into one leaderboard.
    """
    # A dataclass cannot take *runs, so this one signature is written out.
    settings = RunSettings.of(
        arguments.Compare(runs, folds=folds, seed=seed, jobs=jobs, engine=engine, progress=progress)
    )
    if any(map(is_evaluation, (named := _named(runs)).values())):
        if rank_by or standard is not None or theories or folds:
            raise InputError("--rank-by, --standard, --theories and --folds are for fits, not evaluations.")
        return join_evaluations(named, out, seed)
    folder, stan = None if out is None else results_folder(out, "compare"), get_engine(engine)
    opened = {name: open_run(run) for name, run in named.items()}
    lone = all(len(run.fits) == len(run.summary["conditions"]) == 1 for run in opened.values())
    if len(opened) == 1 and lone and not theories:
        raise InputError("This run has one model of one condition. Give a second run to compare it with.")
    for name, run in opened.items() if theories else ():
        check_theories_apply(name, run)
    standards = {run.summary.get("standard") for run in opened.values()}
    utility = Standard.parse(standards.pop() if standard is None and len(standards) == 1 else standard)
    rankings = rank_choosers(opened, rank_by, utility, seed)
    options = {"folds": folds, "rank_by": rank_by, "standard": utility and str(utility), "theories": theories}
    summary: CompareSummary = {
        "format_version": FORMAT_VERSION,
        "command": "compare",
        "folds": folds,
        "comparisons": compare_models(opened, folds, settings),
        **rankings,
        "findings": [
            {"run": name, **finding} for name, run in opened.items() for finding in run.summary["findings"]
        ],
        "provenance": provenance([], options, seed, stan if folds or theories else None)
        | {"runs": {name: run.summary["provenance"] for name, run in opened.items()}},
    }
    if theories:
        summary["theories"] = [
            comparison
            for name, run in opened.items()
            for comparison in compare_fits(
                [(name, *theory) for theory in fit_theories(run, settings).items()], folds, settings
            )
        ]
    result = Comparison(summary)
    if folder is not None:
        result.save(folder)
    return result


def _named(given: Sequence[Any]) -> dict[str, Run]:
    """Folders go by as much of the end of their path as tells them apart."""
    if len(given) == 1 and isinstance(given[0], Mapping | list | tuple):
        given = given[0]  # type: ignore[assignment]
    if not given:
        raise InputError("Give the folder of at least one saved fit.")
    if isinstance(given, Mapping):
        return {str(name): run for name, run in given.items()}
    paths = [
        (f"run {number}",)
        if isinstance(run, FitResult | Evaluation)
        else Path(os.path.normpath(Path(run).absolute())).parts
        for number, run in enumerate(given, 1)
    ]
    for depth in range(1, max(map(len, paths)) + 1):
        names = ["/".join(parts[-depth:]) for parts in paths]
        if len(set(names)) == len(names):
            return dict(zip(names, given, strict=True))
    twice = next(run for run, parts in zip(given, paths, strict=True) if paths.count(parts) > 1)
    raise InputError(f"{twice} is given twice.")
