"""One simulated study, fitted and judged as `fit` judges a trend."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from seusens.analysis.analyse import leading_fits
from seusens.analysis.trend import compare_conditions
from seusens.checks.simulated.chooser import adjustments_among, known_parameters
from seusens.errors import InputError
from seusens.model.model import Model
from seusens.model.parameters import Params
from seusens.model.parts.part import PARTS, BeliefPart
from seusens.model.plan import Plan
from seusens.sampling.effort import SHORT
from seusens.settings import RunSettings


@dataclass(frozen=True)
class Effect:
    """log α moves in a straight line over the levels, from `alpha` at the first to `ratio` times that."""

    alpha: float
    ratio: float
    levels: Sequence[float]
    parameters: Mapping[str, Sequence[float]]  # the chooser's others; those not stated come from the prior
    within: bool = False  # the same subjects answer in every condition

    @property
    def places(self) -> np.ndarray:
        """The levels, from 0 to 1."""
        return (np.array(self.levels) - self.levels[0]) / (self.levels[-1] - self.levels[0])

    @property
    def sign(self) -> int:
        return 1 if self.ratio > 1 else -1

    def choosers(self, fitted: Sequence[Model], rng: np.random.Generator) -> list[tuple[Model, Params]]:
        """For each of the first conditions, a model with only the habits that were stated, and its truth."""
        terms = tuple(adjustments_among(self.parameters))
        for part in (PARTS[term] for term in terms):
            if isinstance(part, BeliefPart) and (lacking := part.lacking(fitted[0])):
                raise InputError(f"{part.name} needs {lacking}.")
        spec = replace(fitted[0].spec.unregressed, adjustments=terms, adjustments_vary=False)
        models = tuple(Model(spec, (choices,)) for model in fitted for choices in model.conditions)
        alphas = self.alpha * self.ratio ** self.places[: len(models)]
        truths = known_parameters(models, {**self.parameters, "alpha": alphas.tolist()}, rng)
        return list(zip(models, truths, strict=True))

    def answered(self, plan: Plan, rng: np.random.Generator) -> Plan:
        """The same models, on the answers that `simulate` would give."""
        simulated = (model.simulate(truth, rng) for model, truth in self.choosers(plan.plain, rng))
        answers = {choices.label: choices for model in simulated for choices in model.conditions}
        plain, adjusted = (
            tuple(
                replace(each, conditions=tuple(answers[c.label] for c in each.conditions)) for each in models
            )
            for models in (plan.plain, plan.adjusted)
        )
        return replace(plan, plain=plain, adjusted=adjusted)


@dataclass(frozen=True, eq=False)
class SimulatedStudy:
    """A task for `run_many`."""

    plan: Plan
    effect: Effect
    engine: str
    thorough: bool  # sample as `fit` does
    batch: int = 0  # batches share no random numbers

    def __call__(self, index: int, seed: np.random.SeedSequence) -> dict[str, float]:
        rng = np.random.default_rng([self.batch, *seed.generate_state(4)])
        plan = self.effect.answered(self.plan, rng)
        settings = RunSettings(seed=int(rng.integers(2**63)), jobs=1, engine=self.engine)
        return judged(plan, self.effect.sign, settings, self.thorough)


def judged(plan: Plan, sign: int, settings: RunSettings, thorough: bool) -> dict[str, float]:
    """The slope of log α: its whole change, if the levels run from 0 to 1. `sign` is the truth's."""
    posteriors = leading_fits(plan, settings, None if thorough else SHORT)
    trend = compare_conditions(posteriors)
    change = trend["log_slope"]
    low, high = change["by_problem"]["q05"], change["by_problem"]["q95"]
    log_alpha = (np.log(params["alpha"]) for each in posteriors for _, params in each.by_condition())
    return {
        "direction": sign * {"up": 1, "down": -1, "unclear": 0}[trend["direction"]],
        "change": sign * change["median"],
        "reach": change["median"] - low if sign > 0 else high - change["median"],  # toward no effect
        "effect_width": high - low,
        "width": float(np.mean([np.diff(np.quantile(draws, (0.05, 0.95))) for draws in log_alpha])),
        "reliable": trend["reliable"],
    }
