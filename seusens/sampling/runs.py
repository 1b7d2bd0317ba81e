"""A Stan program to its draws, by as many runs of the engine as `retry` asks for."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from seusens.errors import EngineError
from seusens.model.parameters import Params
from seusens.model.rule import take_draws
from seusens.sampling.diagnostics import Diagnostics, diagnose
from seusens.sampling.effort import Effort
from seusens.sampling.engines.base import Draws, Engine, Sampler
from seusens.sampling.meter import Meter
from seusens.sampling.retry import AnyProgram, Retries

_DENSITY_CHECKS = 4
_STEP_SIZE_WARMUP = 100  # too short for Stan to adapt the metric


@dataclass(frozen=True, eq=False)
class Sampled:
    params: Params  # a draw to a row, chain after chain
    stats: Params
    diagnostics: Diagnostics
    steps: tuple[str, ...]
    values: Params  # Stan's own variables, in rows like `params`


@dataclass(eq=False)
class Runs:
    """Of one fit, which may try more than one program."""

    engine: Engine
    rng: np.random.Generator
    threads: int
    meter: Meter | None = None
    cpu_seconds: float = 0

    @contextmanager
    def computing(self, size: float = 0) -> Iterator[None]:
        """Charge the fit with what this thread does besides the engine's runs. `size` is the meter's."""
        started = time.thread_time()
        with self._step(size):
            yield
        self.cpu_seconds += time.thread_time() - started

    @contextmanager
    def _step(self, size: float) -> Iterator[Callable[[float], None] | None]:
        reach = self.meter.step(size) if self.meter else None
        yield reach
        if reach:
            reach(1)

    def sample(self, program: AnyProgram, effort: Effort, size: float = 1) -> Sampled:
        starts = [program.draw_start(self.rng) for _ in range(effort.chains)]
        metric = program.inv_metric
        metric = np.diag(metric) if len(metric) <= effort.dense_up_to else metric
        warmup = min(effort.warmup, _STEP_SIZE_WARMUP) if program.knows_metric else effort.warmup
        first = Sampler(
            0, effort.chains, warmup, effort.draws, effort.target_accept, effort.max_depth,
            inits=starts, inv_metric=metric, step_size=0.3, threads=self.threads,
        )  # fmt: skip
        retries, gradients = Retries(program, effort, first), 0.0
        spec = program.model.spec
        rough = [parameter.name for parameter in spec.traits if spec.beliefs == "inferred"]
        sampler: Sampler | None = first
        draws: Draws | None = None
        while sampler:
            longer = (sampler.warmup + sampler.draws) / (first.warmup + first.draws)
            slower = ((1 - first.target_accept) / (1 - sampler.target_accept)) ** 0.5  # in smaller steps
            with self._step(size * longer * slower) as reach:
                seeded = replace(sampler, seed=int(self.rng.integers(2**31)), reach=reach)
                run = self.engine.sample(program.source, program.data, seeded)
            _check_density(program, run, self.engine)
            self.cpu_seconds += run.cpu_seconds
            gradients += sampler.chains * (sampler.warmup + sampler.draws) * run.stats["n_steps"].mean()
            draws = _joined(draws, run) if draws and not sampler.warmup else run
            values, stats = draws.rows, draws.stats
            params = program.params(values, self.rng)
            diagnostics = diagnose(params, stats, sampler.max_depth, effort.standard, rough)
            sampler = retries.next_run(draws, diagnostics, gradients)
        return Sampled(params, stats, diagnostics, tuple(retries.steps), values)


def _joined(first: Draws, second: Draws) -> Draws:
    def join(a: Params, b: Params) -> Params:
        return {name: np.concatenate([a[name], b[name]], axis=1) for name in a}

    return replace(first, values=join(first.values, second.values), stats=join(first.stats, second.stats))


def _check_density(program: AnyProgram, draws: Draws, engine: Engine) -> None:
    """Hold the density that the engine really sampled to the NumPy model, at a few of its own draws."""
    reported = draws.stats["lp"].ravel()
    picks = np.linspace(0, len(reported) - 1, _DENSITY_CHECKS).astype(int)
    difference = reported[picks] - program.log_density(take_draws(draws.rows, picks))
    if not np.ptp(difference) <= 1e-3 + 1e-9 * np.abs(reported[picks]).max():
        raise EngineError(
            f"{engine.name}'s log density differs from the NumPy model's by {np.ptp(difference):.3g}, so its "
            "draws were discarded. Try the other --engine, and please report this."
        )
