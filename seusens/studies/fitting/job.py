"""The steps of a fit, from the files to the result."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import Any

import numpy as np
from loky import cpu_count
from threadpoolctl import threadpool_limits

from seusens.data.choice_set import Dataset
from seusens.data.formats import Input
from seusens.engines import get_engine
from seusens.engines.base import Engine
from seusens.inference.diagnostics import arviz_arrays
from seusens.inference.provenance import provenance
from seusens.inference.sampling import Effort, Posterior, prepare_programs, sample_posterior
from seusens.inference.scouting import scouted
from seusens.models.model import Model
from seusens.models.plan import Plan, plan_models
from seusens.progress import Progress, silent
from seusens.results_folder import results_folder
from seusens.studies.arguments import Folder, check_seed_and_jobs
from seusens.studies.reading import read_choices, split_options
from seusens.studies.saved_run import FitResult, Role


def fit(
    choices: Input | Sequence[Input],
    *,
    out: Folder | None = None,
    seed: int = 0,
    jobs: int | None = None,
    engine: str = "stanli",
    controls: bool = False,
    title: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> FitResult:
    """Estimate α, check the fit, and with `out`, write the report, the summary and the draws there.

    `options` are those of `seusens.load` (features, lotteries, by, where, labels, mapping) and the model's
    (model, consequences, alpha_prior, concentration, raw_features, utility, utility_prior, loss_aversion,
    adjust, pool, formula). `controls` also scores the control choosers on the first condition's design.
    Raises InputError for bad input.
    """
    started = time.perf_counter()
    check_seed_and_jobs(seed, jobs)
    folder = None if out is None else results_folder(out, "fit")
    stan = get_engine(engine)
    model_options, data_options = split_options(options)
    dataset = read_choices(choices, model_options, data_options)
    plans = plan_models(dataset, model_options)
    prepare_programs(_roles(plans).values(), stan, progress)
    cores = jobs or cpu_count()
    if not model_options.named_adjustments:
        plans = tuple(scouted(plan, stan, seed, cores) for plan in plans)
    models = _roles(plans)

    running: dict[Role, Future[Posterior]] = {role: Future() for role in models}
    with threadpool_limits(1), ThreadPoolExecutor(1) as background:
        summarising = background.submit(_summarise, dataset, plans, running, seed, folder is not None)
        try:
            for done, (role, posterior) in enumerate(_sample_all(models, stan, seed, cores, progress), 1):
                running[role].set_result(posterior)
                progress("Sampling", done, len(models))
        finally:
            for unfinished in running.values():
                unfinished.cancel()
        summary = summarising.result()
    posteriors = {role: future.result() for role, future in running.items()}
    if controls:
        from seusens.checks.controls import score_controls

        summary["controls"] = score_controls(plans[0], engine, seed, jobs, progress)
    summary["title"] = title
    summary["timing"] = {
        "sampling_cpu_seconds": sum(posterior.cpu_seconds for posterior in posteriors.values()),
        "wall_seconds": time.perf_counter() - started,
    }
    summary["provenance"] = provenance(dataset.sources, options, seed, stan)
    result = FitResult(summary, posteriors)
    if folder is not None:
        progress("Writing", 0, 1)
        result.save(folder)
        progress("Writing", 1, 1)
    return result


def _roles(plans: Sequence[Plan]) -> dict[Role, Model]:
    return {
        Role(reading, adjusted, number): model
        for reading, plan in enumerate(plans)
        for adjusted, models in enumerate((plan.plain, plan.adjusted))
        for number, model in enumerate(models)
    }


def _sample_all(
    models: dict[Role, Model], engine: Engine, seed: int, cores: int, progress: Progress
) -> Iterator[tuple[Role, Posterior]]:
    """A fit's chains run in parallel, and so do fits, where there are cores to spare."""

    def sample(role: Role) -> tuple[Role, Posterior]:
        # Seeded by role, so that a fit's draws do not depend on what else is fitted.
        stream = np.random.SeedSequence(seed, spawn_key=role)
        return role, sample_posterior(models[role], engine, stream, threads=cores)

    progress("Sampling", 0, len(models))
    if (at_once := -(-cores // Effort.chains)) == 1:
        yield from map(sample, models)
    else:
        with ThreadPoolExecutor(at_once) as pool:
            yield from pool.map(sample, models)


def _summarise(
    dataset: Dataset, plans: Sequence[Plan], running: dict[Role, Future[Posterior]], seed: int, saving: bool
) -> dict[str, Any]:
    """Runs beside the sampler, which does not hold the interpreter. The imports outlast a small fit."""
    arviz_arrays()
    from seusens.studies.fitting.summary import summarise

    if saving:
        for module in ("h5netcdf", "seusens.inference.storage", "seusens.report.fit"):
            import_module(module)
    return summarise(dataset, plans, running, seed)
