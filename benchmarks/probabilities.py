"""Choice probabilities against sampled answers, for a chooser that the model fits only roughly."""

from functools import partial

import numpy as np

import seusens
from benchmarks.harness import lead, outcomes, row
from benchmarks.robustness import holds, summary_of
from seusens.sampling.effort import SHORT
from tests.misfits import Misfit

PROBLEMS, ORDERS, MISFIT = 100, 2, 1.0
SIMULATIONS, SAMPLED_SIMULATIONS = 100, 20  # the width of sampled answers varies little


def task(sampled, index, seed):
    """Analysed as by `fit`, but with short chains. An index has the same chooser in both forms."""
    rng = np.random.default_rng(seed)
    chooser = Misfit(rng, PROBLEMS, MISFIT)
    choices = chooser.table(4 * ORDERS, rng) if sampled else chooser.table(ORDERS)
    summary = summary_of(seusens.load(choices, lotteries=chooser.lotteries), rng, SHORT)
    plain, (alpha, utility) = summary["conditions"][0], chooser.truth
    fit = lead(summary, plain)
    ends = fit["utility_intervals"]
    return {
        "width": np.log(fit["alpha"]["q95"] / fit["alpha"]["q05"]),
        "covered": holds(fit["alpha"], alpha),
        "plain_covered": holds(plain["alpha"], alpha),
        "utility_covered": ends["q05"][1] <= utility <= ends["q95"][1],
        "weight": fit.get("probability_weight", 1),
        "failed": not all(check["passed"] for check in fit["checks"]),
    }


def measure():
    found, sampled = (
        outcomes(partial(task, False), SIMULATIONS),
        outcomes(partial(task, True), SAMPLED_SIMULATIONS),
    )
    width, rival = found["width"][:SAMPLED_SIMULATIONS].mean(), sampled["width"].mean()
    figures = f"{width:.2f} against {rival:.2f}; a call is worth {np.median(found['weight']):.1f} answers"
    work = f"Width in log α, against four times the calls sampled, for {SAMPLED_SIMULATIONS} choosers"
    yield row(work, "no wider", figures, width <= rival)
    for work, name in (
        ("α", "covered"),
        ("the plain model's α", "plain_covered"),
        ("the utility", "utility_covered"),
    ):
        share = found[name].mean()
        yield row(f"Coverage of {work}", "at least 85%", f"{share:.0%} of {SIMULATIONS}", share >= 0.85)
    yield row("Fits that fail a check", "", f"{found['failed'].mean():.0%}")
