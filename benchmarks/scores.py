"""How often each score's 90% interval holds the score that endless problems and subjects would give."""

from functools import partial

import numpy as np

import seusens
from benchmarks.harness import outcomes, row
from benchmarks.scored_choosers import STANDARD, Population, answers, true_scores
from seusens.analysis.analyse import analyse
from seusens.analysis.scores import Scoring, Standard
from seusens.model.options import ModelOptions
from seusens.sampling.effort import SHORT
from seusens.settings import RunSettings

SIMULATIONS = 200
PLAIN = {"adjust": False}
# Each has its populations, the size of its design, and the model's options.
STUDIES = {
    "weights, lapses, copies and skips": (
        [Population(alpha=30, weighting=0.7, lapse=0.1, copying=0.5, skipping=0.5)],
        {"problems": 80, "repeats": 2},
        {},
    ),
    "a near maximiser, and α = 15": (
        [Population(alpha=100), Population(alpha=15)],
        {"problems": 60},
        PLAIN,
    ),
    "8 unlike subjects": (
        [Population(alpha=15, alpha_sd=0.7, rho_sd=0.3, skipping=0.3)],
        {"problems": 25, "subjects": 8},
        {"utility": "crra", **PLAIN},
    ),
}


def coverage_task(populations, size, options, truths, index, seed):
    """Analysed as by `fit`, but with short chains."""
    rng = np.random.default_rng(seed)
    choices, lotteries = answers(rng, dict(enumerate(populations)), **size)
    dataset = seusens.load(choices, lotteries=lotteries, by="arm")
    settings = RunSettings(seed=int(rng.integers(2**31)), jobs=1)
    summary = analyse(
        dataset, ModelOptions(**options), settings, SHORT, Scoring(Standard.parse(STANDARD))
    ).summary
    held = {}
    for name in truths[0]:
        for arm, (condition, truth) in enumerate(zip(summary["conditions"], truths, strict=True)):
            held[f"{name} {arm}"] = holds(condition["scores"].get(name), truth[name])
        if truths[1:]:
            pairs = summary["score_trends"].get(name, {"pairwise": [None]})["pairwise"]
            held[f"{name} difference"] = holds(pairs[0], truths[0][name] - truths[1][name])
    return held


def holds(interval, truth):
    """A score that is missing counts as a miss."""
    return interval is not None and interval["q05"] <= truth <= interval["q95"]


def measure():
    for study, (populations, size, options) in STUDIES.items():
        truths = [true_scores(population) for population in populations]
        results = outcomes(partial(coverage_task, populations, size, options, truths), SIMULATIONS)
        for name in truths[0]:
            rates = {key.split()[1]: held.mean() for key, held in results.items() if key.split()[0] == name}
            figures = ", ".join(
                "difference " * (key == "difference") + f"{x:.1%}" for key, x in rates.items()
            )
            yield row(f"Coverage of {name}: {study}", "85%", figures, min(rates.values()) >= 0.85)
