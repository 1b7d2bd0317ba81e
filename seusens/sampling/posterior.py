"""One model to its posterior."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from seusens.model.model import Model
from seusens.model.parameters import Params
from seusens.model.rule import Rule
from seusens.model.stan.program import Program
from seusens.model.stan.source import population_source, source_of
from seusens.progress import Progress
from seusens.sampling.diagnostics import Diagnostics
from seusens.sampling.effort import Effort, effort_for, options_in
from seusens.sampling.engines.base import Engine
from seusens.sampling.integration import integrations
from seusens.sampling.meter import Meter
from seusens.sampling.runs import Runs, Sampled

_FEW_OPTIONS = 1_000  # up to this, sampling every subject is as quick, and has no error of integration
# A subject who never errs puts NUTS at a wall. So where there is another way, its try is a short one.
_DEPTH_IN_FULL, _GRADIENTS_IN_FULL = 7, 1e5
_DRAWS_HANDED_OVER = 500  # to begin with, as each is costly
_HANDED_OVER = "sampled every subject, as integrating them out was too rough"


@dataclass(frozen=True, eq=False)
class Posterior:
    model: Model
    params: Params  # a draw to a row, chain after chain
    stats: Params  # (chain, draw), named as ArviZ names them
    diagnostics: Diagnostics
    cpu_seconds: float  # of the pilot, and of all warm-up and sampling
    steps: tuple[str, ...]  # what was done to a weak run

    @property
    def chains(self) -> int:
        return len(self.stats["lp"])

    def problems(self, name: str) -> list[str]:
        """Why this parameter, or the formula that moves it, is unreliable."""
        slopes = self.model.spec.slopes.get(name)
        return self.diagnostics.problems(name) + (self.diagnostics.problems(slopes.name) if slopes else [])

    def by_condition(self) -> list[tuple[Rule, Params]]:
        return [(rule, self.model.for_condition(self.params, i)) for i, rule in enumerate(self.model.rules)]


def prepare_programs(models: Iterable[Model], engine: Engine, progress: Progress) -> None:
    """Build the Stan programs once, before the workers all ask for them."""
    programs = ((population_source if integrates_first(each) else source_of)(each.spec) for each in models)
    for program in dict.fromkeys(programs):
        engine.prepare(program, progress)


def sample_posterior(
    model: Model,
    engine: Engine,
    seed: np.random.SeedSequence | int,
    effort: Effort | None = None,
    threads: int = 1,
    meter: Meter | None = None,
) -> Posterior:
    """The draws depend on the seed and the engine, and not on `threads`."""
    runs, effort = Runs(engine, np.random.default_rng(seed), threads, meter), effort or effort_for(model)
    attempts = _attempts(model, runs, effort)
    best = next(attempts)
    while not best.diagnostics.converged and (another := next(attempts, None)):
        best = max(another, best, key=_soundness)
    return Posterior(model, best.params, best.stats, best.diagnostics, runs.cpu_seconds, best.steps)


def _attempts(model: Model, runs: Runs, effort: Effort) -> Iterator[Sampled]:
    """The ways to sample this model, cheapest first."""
    if not model.spec.subjects_are_independent:
        yield _in_full(model, runs, effort)
        return
    depth, gradients = min(effort.max_depth, _DEPTH_IN_FULL), min(effort.gradients, _GRADIENTS_IN_FULL)
    brief = replace(effort, max_depth=depth, gradients=gradients)
    if tried_in_full := not integrates_first(model):
        yield _in_full(model, runs, brief)
    for sampled, far_off in integrations(model, runs, effort):
        yield sampled
        # Points serve worst where subjects hardly differ in something, and NUTS then does well.
        if far_off and not tried_in_full:
            tried_in_full = True
            yield _handed_over(model, runs, brief)
    if not tried_in_full:
        yield _handed_over(model, runs, brief)


def _handed_over(model: Model, runs: Runs, effort: Effort) -> Sampled:
    whole, runs.meter = runs.meter, runs.meter and runs.meter.apart("Sampling every subject")
    full = _in_full(model, runs, replace(effort, draws=min(effort.draws, _DRAWS_HANDED_OVER)))
    runs.meter = whole
    return replace(full, steps=(_HANDED_OVER, *full.steps))


def integrates_first(model: Model) -> bool:
    return model.spec.subjects_are_independent and options_in(model) > _FEW_OPTIONS


def _in_full(model: Model, runs: Runs, effort: Effort) -> Sampled:
    with runs.computing():
        program = Program(model)
    return runs.sample(program, effort)


def _soundness(sampled: Sampled) -> tuple[bool, bool]:
    return not sampled.diagnostics.problems("alpha"), sampled.diagnostics.converged
