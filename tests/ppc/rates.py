"""How often the checks fail a correct model, and catch a planted fault. Run by `make ppc-rates`."""

import sys
from functools import partial

import numpy as np

from seusens.analysis.predictive import cheap_checks
from seusens.checks.posterior.held_out import held_out_checks
from seusens.checks.posterior.refits import hold_out
from seusens.sampling.batches.runner import run_many
from seusens.settings import RunSettings
from tests.ppc.planted import PLANTED, fitted, plan_on

CORRECT = {
    "stated, plain": lambda: plan_on("bounds").plain[0],
    "stated, adjusted": lambda: plan_on("bounds").adjusted[0],
    "inferred, plain": lambda: plan_on("features").plain[0],
    "ten subjects pooled": lambda: plan_on(
        subjects=10, problems=30, repeats=1, pool=True, utility="crra"
    ).plain[0],
}


def _from_prior(model, rng):
    return model.simulate(model.draw_prior(rng, 1), rng)


def _cheap(answer, index, seed):
    rng = np.random.default_rng(seed)
    return {check.name: not check.passed for check in cheap_checks(*fitted(answer(rng), index), rng)}


def _costly(answer, index, seed):
    held = hold_out([answer(np.random.default_rng(seed))], 5, RunSettings(seed=index, jobs=1))[0]
    return {check.name: not check.passed for check in held_out_checks(held, 0)[0]}


def _failures(task, answer, sims):
    outcomes = list(run_many(partial(task, answer), sims, seed=0))
    assert not any(outcome.failed for outcome in outcomes), [o.error for o in outcomes if o.failed]
    return [[name for name, failed in outcome.values.items() if failed] for outcome in outcomes]


def main(sims=200):
    cases = [(name, _cheap, model(), sims) for name, model in CORRECT.items()]
    people = plan_on(subjects=20, problems=50, repeats=1, utility="crra").plain[0]
    cases.append(("twenty subjects", _cheap, people, sims // 4))
    for name, task, model, n in [*cases, ("stated, plain, held out", _costly, plan_on().plain[0], sims // 4)]:
        alarms = list(filter(None, _failures(task, partial(_from_prior, model), n)))
        print(f"Correct model, {name}: {len(alarms)} of {n} fail some check {alarms}", flush=True)
    for name, (check, answer) in PLANTED.items():
        caught = sum(check in failed for failed in _failures(_cheap, answer, sims // 10))
        print(f"{name}: {check} fails in {caught} of {sims // 10}", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
