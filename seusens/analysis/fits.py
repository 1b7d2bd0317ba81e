"""Sampling all the models that an analysis plans."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace
from threading import Event
from typing import Any, NamedTuple, TypeVar

import numpy as np

from seusens.analysis.quasi_likelihood import weighed
from seusens.model.model import Model
from seusens.model.plan import Plan
from seusens.sampling.effort import FULL, SHORT, Effort, cost_of, effort_for
from seusens.sampling.engines import get_engine
from seusens.sampling.meter import Meter, meters
from seusens.sampling.posterior import Posterior, integrates_first, sample_posterior
from seusens.settings import RunSettings

Done = TypeVar("Done")


class Role(NamedTuple):
    """Which of a run's fits."""

    plan: int  # 1 for the plan with inferred beliefs that stands beside an anchored one
    adjusted: int
    number: int  # the condition, or 0 for a joint fit

    @property
    def name(self) -> str:
        kind = "adjusted" if self.adjusted else "plain"
        return f"{kind} model {self.number + 1}{' with inferred beliefs' * self.plan}"

    @property
    def file(self) -> str:
        return f"draws-{self.number + 1}{'-inferred' * self.plan}{'-adjusted' * self.adjusted}.nc"


def models_by_role(plans: Sequence[Plan]) -> dict[Role, Model]:
    return {
        Role(index, adjusted, number): model
        for index, plan in enumerate(plans)
        for adjusted, models in enumerate((plan.plain, plan.adjusted))
        for number, model in enumerate(models)
    }


def sample_all(plans: Sequence[Plan], settings: RunSettings, effort: Effort | None) -> dict[Role, Posterior]:
    """A fit's chains run in parallel, and so do fits, where there are cores to spare."""
    engine, cores = get_engine(settings.engine), settings.cores
    models = models_by_role(plans)

    def asked(usual: Effort) -> Effort:
        return replace(usual, chains=settings.chains or usual.chains, draws=settings.draws or usual.draws)

    efforts = {role: asked(effort or effort_for(model)) for role, model in models.items()}
    costs = {role.name: cost_of(models[role], efforts[role]) for role in models}
    ended = Event()

    def progress(stage: str, done: int, total: int) -> None:
        if ended.is_set():  # by Ctrl-C or an error, which reach only one thread
            raise CancelledError
        settings.progress(stage, done, total)

    def sample(role: Role, meter: Meter) -> Posterior:
        # Seeded by role, so that a fit's draws do not depend on what else is fitted.
        stream = np.random.SeedSequence(settings.seed, spawn_key=role)
        model = weighed(models[role], lambda pilot: sample_posterior(pilot, engine, stream, SHORT, cores))
        posterior = sample_posterior(model, engine, stream, efforts[role], cores, meter)
        meter.finish()
        return posterior

    # Most of an integration is NumPy's work, on one core.
    busy = 1 if all(map(integrates_first, models.values())) else settings.chains or FULL.chains
    watchers = meters("Sampling", costs, progress)
    try:
        fits = in_threads(sample, zip(models, watchers, strict=True), -(-cores // busy))
    finally:
        ended.set()
    return dict(zip(models, fits, strict=True))


def in_threads(task: Callable[..., Done], arguments: Iterable[tuple[Any, ...]], at_once: int) -> list[Done]:
    """One at a time, it stays in this thread, which Ctrl-C can stop."""
    pool = ThreadPoolExecutor(at_once)
    try:
        return list((pool.map if at_once > 1 else map)(lambda each: task(*each), arguments))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # or Ctrl-C would wait for the other threads
