"""What is done to a weak run: the one policy of every fit. An `Effort` says how far it may go."""

import math
from dataclasses import replace

import numpy as np

from seusens.model.population.program import PopulationProgram
from seusens.model.rule import take_draws
from seusens.model.stan.program import Program
from seusens.sampling.diagnostics import Diagnostics
from seusens.sampling.effort import Effort, affordable_gradients
from seusens.sampling.engines.base import Draws, Sampler
from seusens.sampling.modes import NEGLIGIBLE, relative_mass

AnyProgram = Program | PopulationProgram

_RESTARTS = 2
_SLOW = 128  # gradients a draw
_STRAY = 0.001  # share of draws that may diverge before any retuning
_FOR_ALPHA = 3  # times the work that anything else is worth
_MARGIN, _MOST_GROWTH = 1.3, 3  # of an extension, as a short run misjudges what it lacks


class Retries:
    """Of one fit. In order of preference: restart stuck chains, retune for divergences, or run on."""

    def __init__(self, program: AnyProgram, effort: Effort, first: Sampler) -> None:
        self.steps: list[str] = []
        self._program, self._effort = program, effort
        self._begun = first  # the run whose draws are kept, which later ones may have extended
        self._affordable = affordable_gradients(program.model, effort)
        self._retunes = 0
        self._infers_beliefs = program.model.spec.infers_beliefs
        self._restarts = _RESTARTS * (self._infers_beliefs and effort.growth > 1)

    def next_run(self, draws: Draws, diagnostics: Diagnostics, gradients: float) -> Sampler | None:
        """None to stop. A run with no warm-up adds to the draws, and any other replaces them."""
        worth = _FOR_ALPHA if diagnostics.problems("alpha") else 1
        if gradients >= self._affordable * worth:
            return None
        if self._infers_beliefs and draws.stats["n_steps"].mean() > _SLOW and self._never_errs(draws):
            return None
        onward = self._onward(draws)
        if self._restarts and diagnostics.unmixed and (restart := self._restart(draws, onward)):
            return restart
        # A few divergences get one retuning. Only a real problem gets the others, which are slow.
        a_few = diagnostics.divergences > _STRAY * diagnostics.draws
        troubled = diagnostics.sampler_problems or (a_few and not self._retunes)
        if troubled and self._retunes < len(self._effort.retunes):
            acceptance, warmup = self._effort.retunes[self._retunes]
            self._retunes += 1
            retuned = replace(onward, warmup=warmup, target_accept=acceptance)
            return self._begin(retuned, f"retuned to a target acceptance of {acceptance}")
        length, longest = draws.stats["lp"].shape[1], worth * self._effort.growth * self._effort.draws
        # Only α is worth more draws that are not expected to be enough.
        hopeless = length > self._effort.draws and length * diagnostics.shortfall > longest
        if diagnostics.unmixed and length < longest and ("alpha" in diagnostics.unmixed or not hopeless):
            wanted = math.ceil(length * np.fmin(_MARGIN * diagnostics.shortfall, _MOST_GROWTH) / 10) * 10
            return self._extend(onward, length, min(wanted, longest), diagnostics.too_deep)
        return None

    def _never_errs(self, draws: Draws) -> bool:
        """Then every menu is a wall, and α has only a lower bound, which is not worth minutes more."""
        few = np.linspace(0, draws.stats["lp"].size - 1, 100).astype(int)
        params = self._program.params(take_draws(draws.rows, few), None)
        model = self._program.model
        sharper = model.log_likelihood(params | {"alpha": 1e6 * params["alpha"]})
        return bool(np.any(sharper >= model.log_likelihood(params)))

    def _onward(self, draws: Draws) -> Sampler:
        """From where the chains ended, with what they learnt."""
        ends = [self._program.end_of(draws.values, chain) for chain in range(self._begun.chains)]
        metric, step_size = draws.inv_metric.mean(axis=0), float(draws.stats["step_size"][:, -1].min())
        return replace(self._begun, inits=ends, inv_metric=(metric + metric.T) / 2, step_size=step_size)

    def _restart(self, draws: Draws, onward: Sampler) -> Sampler | None:
        stuck = relative_mass(draws.stats["lp"], self._program.coordinates(draws.values)) < NEGLIGIBLE
        if not stuck.any() or stuck[:, -1].all():
            return None
        assert onward.inits is not None
        self._restarts -= 1
        sound = np.resize(np.flatnonzero(~stuck[:, -1]), onward.chains)
        starts = [onward.inits[int(chain)] for chain in sound]
        chains = stuck.any(axis=1).sum()
        step = f"restarted, as {chains} of the chains stayed in a mode with little of the posterior"
        return self._begin(replace(self._begun, inits=starts), step)

    def _begin(self, sampler: Sampler, step: str) -> Sampler:
        self._begun = sampler
        self.steps.append(step)
        return sampler

    def _extend(self, onward: Sampler, length: int, wanted: int, deeper: bool) -> Sampler:
        if deeper:
            self._begun = replace(self._begun, max_depth=self._begun.max_depth + 2)
            self.steps.append(f"raised the tree depth to {self._begun.max_depth}")
        self.steps.append(f"extended to {wanted} draws a chain")
        return replace(onward, warmup=0, draws=wanted - length, max_depth=self._begun.max_depth)
