"""Real fits at the sizes that the approximation proposes."""

import hashlib
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from seusens.analysis.quantities import Z_95
from seusens.data.choice_set import Dataset
from seusens.data.tables import to_tables
from seusens.errors import EngineError
from seusens.planning.power.approximation import Scaling
from seusens.planning.power.planned import Planned, Size
from seusens.planning.power.search import Search
from seusens.planning.power.simulation import Effect, SimulatedStudy
from seusens.report.power_words import size_in_words
from seusens.results.provenance import provenance
from seusens.sampling.batches.runner import run_many
from seusens.sampling.engines import get_engine
from seusens.sampling.posterior import prepare_programs
from seusens.settings import RunSettings
from seusens.summaries.planning import MeasuredPrecision, RealFits

_PILOTS, _CONFIRMATIONS = 3, 3
_REACH = 4
_FAR = 1.6  # a pilot says too little about a size that is this many times its own


@dataclass(frozen=True, eq=False)
class Fitting:
    planned: Planned
    effect: Effect
    thorough: bool
    settings: RunSettings

    def run(self, size: Size, sims: int, batch: int, purpose: str) -> pd.DataFrame:
        """A row for each simulated study whose fits all gave draws."""
        plan = self.planned.plan(size, self.effect.places, self.effect.within)
        stan = get_engine(self.settings.engine)
        models = (*plan.plain, *plan.adjusted)
        prepare_programs(models, stan, self.settings.progress)
        task = SimulatedStudy(plan, self.effect, self.settings.engine, self.thorough, batch)
        tables = [table.to_csv() for table in to_tables(Dataset(models[0].conditions[:1])).values()]
        specs = [model.spec for model in models]
        inputs = [tables, specs, self.effect, self.thorough, batch, provenance((), {}, 0, stan)]
        stage = f"Step {batch + 1}: {purpose} {size_in_words(size.with_conditions(1))}"
        outcomes = list(
            run_many(
                task, sims, stage=stage, **self.settings.for_batch(),
                key=hashlib.sha256(json.dumps(inputs, default=repr).encode()).hexdigest(),
            )
        )  # fmt: skip
        errors = [outcome.error for outcome in outcomes if outcome.failed]
        if len(errors) > sims // 5:
            raise EngineError(f"{len(errors)} of {sims} simulated studies failed. The first: {errors[0]}")
        return pd.DataFrame([outcome.values for outcome in outcomes if not outcome.failed])


def confirm(
    search: Search, fitting: Fitting, as_designed: bool, pilot_sims: int, sims: int, target: float
) -> tuple[list[RealFits], Scaling]:
    """A few fits correct the approximation. Fresh ones test its answer, and correct it if it falls short."""
    runs: list[RealFits] = []
    scaling, own = Scaling(), fitting.planned.size

    def fit_at(size: Size, pilot: bool) -> Scaling:
        count, conditions = pilot_sims if pilot else sims, len(fitting.effect.levels)
        fits = fitting.run(size, count, len(runs), "trying" if pilot else "confirming")
        choices = conditions * fitting.planned.trials(size).conditions[0].n_choices
        run: RealFits = {
            **size.with_conditions(conditions),
            "choices": choices,
            "pilot": pilot,
            "expected": search.row(size, scaling)["power"],
            **_measured(fits, count, target),
        }
        runs.append(run)
        return Scaling.of(fits, search.forecast(size))

    if as_designed:
        return runs, fit_at(own, pilot=False)
    size = search.least(scaling) or own
    tried = size
    for _ in range(_PILOTS):
        # Large fits are costly, and a proposal far beyond the last pilot often overshoots.
        tried = size.with_sought(min(size.sought, _REACH * tried.sought))
        scaling = fit_at(tried, pilot=True)
        size = search.least(scaling) or own
        if 1 / _FAR < np.prod(size) / np.prod(tried) < _FAR:
            break
    for _ in range(_CONFIRMATIONS):
        scaling = fit_at(size, pilot=False)
        if runs[-1]["reaches_target"] or (larger := search.least(scaling)) is None:
            break
        size = larger
    return runs, scaling


def _measured(fits: pd.DataFrame, asked: int, target: float) -> MeasuredPrecision:
    n, detected = len(fits), int((fits["direction"] > 0).sum())
    smoothed = (detected + 1) / (n + 2)  # so that all or none is not taken for certainty
    return {
        "n_sims": n,
        "failed": asked - n,
        "unreliable": int((~fits["reliable"]).sum()),
        "detected": detected,
        "wrong_direction": int((fits["direction"] < 0).sum()),
        "power": detected / n,
        "power_mcse": (smoothed * (1 - smoothed) / n) ** 0.5,
        "reaches_target": detected / n >= target - Z_95 * (target * (1 - target) / n) ** 0.5,
        "width": float(fits["width"].mean()),
        "width_mcse": float(fits["width"].std() / n**0.5),
        "effect_width": float(fits["effect_width"].mean()),
        "effect_width_mcse": float(fits["effect_width"].std() / n**0.5),
    }
