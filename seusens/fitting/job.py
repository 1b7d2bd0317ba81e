"""The steps of a fit, from the files to the result."""

import time

from seusens import arguments
from seusens.analysis.analyse import analyse
from seusens.analysis.scores import Scoring
from seusens.model.inputs import carried_options, read_choices
from seusens.model.options import ModelOptions
from seusens.public import public
from seusens.results.fit import FitResult
from seusens.results.folder import results_folder
from seusens.results.provenance import provenance
from seusens.sampling.engines import get_engine
from seusens.settings import RunSettings
from seusens.summaries.common import FORMAT_VERSION
from seusens.summaries.fit import FitSummary


@public(arguments.Fit)
def fit(asked: arguments.Fit) -> FitResult:
    """Estimate α, check the fit, and with `out`, write the report, the summary and the draws there.

    `choices` are files, DataFrames, or what `load`, `simulate` or `collect` returned.
    """
    started = time.perf_counter()
    settings, scoring = RunSettings.of(asked), Scoring.of(asked)
    folder = None if asked.out is None else results_folder(asked.out, "fit")
    stan = get_engine(settings.engine)
    model_options, data_options = ModelOptions.split(asked.options)
    dataset = read_choices(asked.choices, model_options, data_options)
    analysis = analyse(dataset, model_options, settings, scoring=scoring)
    if asked.controls:
        from seusens.checks.controls import score_controls

        analysis.summary["controls"] = score_controls(analysis.plans[0], settings)
    options = carried_options(asked.choices) | asked.options | asked.pick("draws", "chains")
    options |= {"standard": str(scoring.standard)} if scoring.standard else {}
    summary: FitSummary = {
        "format_version": FORMAT_VERSION,
        "command": "fit",
        **analysis.summary,
        "title": asked.title,
        "timing": {
            "sampling_cpu_seconds": sum(posterior.cpu_seconds for posterior in analysis.fits.values()),
            "wall_seconds": time.perf_counter() - started,
        },
        "provenance": provenance(dataset.sources, options, settings.seed, stan),
    }
    if scoring.requirements:
        summary["requirements"] = scoring.judge(summary)
    result = FitResult(summary, analysis.fits)
    if folder is not None:
        settings.progress("Writing", 0, 1)
        result.save(folder)
        settings.progress("Writing", 1, 1)
    return result
