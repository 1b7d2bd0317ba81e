"""Whether the default answer stays right for choosers that break the plain model."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

import seusens
from benchmarks.harness import lead, outcomes, row, study
from benchmarks.synthetic import PRIZES, lottery_study, rank_dependent_utility
from seusens.analysis.analyse import analyse
from seusens.model.options import ModelOptions
from seusens.sampling.effort import SHORT
from seusens.settings import RunSettings

ALPHA, CHOOSERS, REDRAWS = 20.0, 200, 20
STUDIES = CHOOSERS // 2
FAULTS = {
    "position bias of 1.5 log odds": {"position": 1.5},
    "5% lapses": {"lapse": 0.05},
    "repeats correlated at 0.9": {"copying": 0.9},
    "weighting of 0.6, on random menus": {"weighting": 0.6},
    "12 subjects with sd 0.7 in log α": {"subjects": 12, "subject_sd": 0.7, "problems": 30, "repeats": 1},
}


def summary_of(dataset, rng, effort=None, **options):
    settings = RunSettings(seed=int(rng.integers(2**31)), jobs=1)
    return analyse(dataset, ModelOptions(**options), settings, effort).summary


def coverage_task(fault, index, seed):
    """Two conditions with one α, analysed as by `fit`, but with short chains."""
    rng = np.random.default_rng(seed)
    choices, lotteries = lottery_study(rng, alpha=ALPHA, conditions=2, **fault)
    summary = summary_of(seusens.load(choices, lotteries=lotteries, by="dose"), rng, SHORT)
    return judged(summary) | {"trend": lead(summary, summary["trend"])["direction"] != "unclear"}


def judged(summary):
    conditions = summary["conditions"]
    return {
        "covered": np.array([holds(lead(summary, each)["alpha"], ALPHA) for each in conditions]),
        "plain_covered": np.array([holds(each["alpha"], ALPHA) for each in conditions]),
        "weighting": np.array([each["verdict"]["code"] == "weights_probabilities" for each in conditions]),
    }


def weighting_task(index, seed):
    """The 300 choices of `design --optimise weighting`, from a chooser with γ = 0.6."""
    rng, design = np.random.default_rng(seed), weighting_design()
    chances = design.lotteries.pivot(index="alternative", columns="outcome", values="p").fillna(0)
    worth = pd.Series(rank_dependent_utility(chances.to_numpy(), 0.6), chances.index)
    value = ALPHA * design.choices["alternative"].map(worth) + rng.gumbel(size=len(design.choices))
    chosen = value == value.groupby(design.choices["trial"]).transform("max")
    dataset = seusens.load(design.choices.assign(chosen=1 * chosen), lotteries=design.lotteries)
    return judged(summary_of(dataset, rng, SHORT))


@cache
def weighting_design():
    return seusens.design(prizes=PRIZES.tolist(), optimise="weighting", problems=150, repeats=2, catch=0)


def clean_task(index, seed):
    """Two conditions of 100 pairs, from one chooser who has no fault."""
    rng = np.random.default_rng(seed)
    choices, lotteries = lottery_study(rng, alpha=ALPHA, conditions=2, size=2, repeats=1)
    summary = summary_of(seusens.load(choices, lotteries=lotteries, by="dose"), rng, SHORT)
    conditions = summary["conditions"]
    return {
        "alpha": np.array([lead(summary, each)["alpha"]["median"] for each in conditions]),
        "plain_alpha": np.array([each["alpha"]["median"] for each in conditions]),
        "verdict": any(each["verdict"]["code"] != "softmax" for each in conditions),
        "difference": bool(summary["differences"]),
    }


def clean_rows():
    results = outcomes(clean_task, CHOOSERS)
    default, plain = (np.median(results[name]) / ALPHA for name in ("alpha", "plain_alpha"))
    figures = f"{default:.3f} (plain model {plain:.3f})"
    yield row(
        "Median α over true α, a clean chooser on 100 pairs", "within 6%", figures, abs(default - 1) <= 0.06
    )
    verdict, difference = results["verdict"], results["difference"]
    false = np.logical_or(verdict, difference).mean()
    figures = f"{false:.1%} (verdict {verdict.mean():.1%}, difference {difference.mean():.1%})"
    yield row("Any false verdict or difference, in two such conditions", "at most 10%", figures, false <= 0.1)


def holds(interval, truth):
    return interval["q05"] <= truth <= interval["q95"]


def redraw_task(choices, index, seed):
    """Index 0 is the clean data."""
    rng, folder = np.random.default_rng(seed), study("gpt4o_insurance")
    dataset = seusens.load(
        choices, features=folder / "features.csv", by="temperature", where={"temperature": 0}
    )
    (clean,) = dataset.conditions
    counts, careless = clean.counts.copy(), rng.choice(len(clean.counts), 15 * bool(index), replace=False)
    counts[careless] = np.eye(counts.shape[1])[rng.integers(clean.menu_sizes[careless])]
    summary = summary_of(replace(dataset, conditions=(clean.with_counts(counts),)), rng, consequences=3)
    fit = summary["conditions"][0]["adjusted"]
    return {"alpha": fit["alpha"]["median"], "held": holds(fit["lapse"], 0.05)}


def controls():
    folder = study("gpt4o_ellsberg")
    data = {"lotteries": folder / "lotteries.csv", "where": {"temperature": 0}}
    runs = (seusens.fit(folder / "choices.csv", controls=True, seed=seed, **data) for seed in range(12))
    named = [bool(each.get("identified")) for run in runs for each in run.summary["controls"]]
    return row(
        "Controls named on gpt4o_ellsberg, 12 seeds", "all", f"{sum(named)} of {len(named)}", all(named)
    )


def coverage_rows(name, results):
    covered, named = results["covered"].mean(), results["weighting"].mean()
    figures = f"{covered:.1%} (plain model {results['plain_covered'].mean():.1%})"
    yield row(f"Coverage of α, {name}", "85%", figures, covered >= 0.85)
    if "weighting" in name:
        yield row(f"Named by the verdict, {name}", "90%", f"{named:.1%}", named >= 0.9)
    if "trend" in results:
        false = results["trend"].mean()
        yield row(f"False trends, {name}", "at most 15%", f"{false:.0%}", false <= 0.15)


def measure():
    yield from clean_rows()
    yield from coverage_rows("weighting of 0.6, on menus picked for it", outcomes(weighting_task, CHOOSERS))
    for name, fault in FAULTS.items():
        yield from coverage_rows(name, outcomes(partial(coverage_task, fault), STUDIES))
    results = outcomes(partial(redraw_task, study("gpt4o_insurance") / "choices.csv"), 1 + REDRAWS)
    clean, redrawn, held = results["alpha"][0], np.median(results["alpha"][1:]), results["held"][1:].sum()
    figures = f"{redrawn:.1f} against {clean:.1f}"
    yield row(
        "Adjusted α with 15 of 300 answers redrawn",
        "within 35% of clean",
        figures,
        abs(redrawn / clean - 1) <= 0.35,
    )
    yield row("Lapse intervals that hold 0.05", "14 of 20", f"{held} of {REDRAWS}", held >= 14)
    yield controls()
