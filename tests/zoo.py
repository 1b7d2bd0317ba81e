"""Small designs, and one model of every kind, for tests."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seusens.data.load import load
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models


def tables(
    seed=0,
    *,
    alternatives=8,
    problems=12,
    repeats=2,
    subjects=1,
    conditions=1,
    prizes=(-5, 0, 4, 10),
    features=3,
    sparse=False,
):
    """Unanswered choices, with features, exact lotteries and bounded lotteries for every alternative."""
    rng = np.random.default_rng(seed)
    names = [f"a{r}" for r in range(alternatives)]
    menus = [rng.choice(names, rng.integers(2, 5), replace=False) for _ in range(problems)]
    rows = [
        (dose / 2, f"s{subject}", f"{problem}-{repeat}", problem, name, position + 1)
        for dose in range(conditions)
        for subject in range(subjects)
        for problem, menu in enumerate(menus)
        for repeat in range(repeats)
        for position, name in enumerate(rng.permutation(menu))
    ]
    choices = pd.DataFrame(rows, columns=["dose", "subject", "trial", "problem", "alternative", "position"])
    columns = list("xyzabcdefghijklmnopq"[:features])
    described = pd.DataFrame(
        rng.normal(size=(alternatives, features)) * min(1, 4 / features), columns=columns
    ).assign(alternative=names)
    p = rng.dirichlet(np.ones(len(prizes)), alternatives)
    p[::3, 1] = 0  # lotteries of different lengths
    p[1::3, 0] *= not sparse  # and of different ranges
    p[2::3, -1] *= not sparse
    p /= p.sum(axis=1, keepdims=True)
    lotteries = pd.DataFrame(
        {"alternative": np.repeat(names, len(prizes)), "outcome": list(prizes) * alternatives, "p": p.ravel()}
    ).query("p > 0")
    width = (rng.random(alternatives) < 0.6)[lotteries.index // len(prizes)] * rng.random(len(lotteries))
    bounds = lotteries.assign(p_low=lotteries.p * (1 - width), p_high=np.minimum(lotteries.p + width / 3, 1))
    return {
        "choices": choices,
        "features": described,
        "lotteries": lotteries,
        "bounds": bounds.drop(columns="p"),
    }


def design(beliefs, seed=0, between=False, **sizes):
    t = tables(seed, **sizes)
    if between:
        t["choices"] = t["choices"].assign(subject=lambda c: c.subject + " at " + c.dose.astype(str))
    risky = t["choices"].assign(trial=lambda c: c.trial + "r", alternative=lambda c: c.alternative + "r")
    inputs = {
        "features": (t["choices"], t["features"], None),
        "lotteries": (t["choices"], None, t["lotteries"]),
        "bounds": (t["choices"], None, t["bounds"]),
        "mixed": (
            pd.concat([t["choices"], risky]),
            t["features"],
            t["lotteries"].assign(alternative=lambda x: x.alternative + "r"),
        ),
    }
    choices, features, lotteries = inputs[beliefs]
    dataset = load(choices, features=features, lotteries=lotteries, by="dose", require_answers=False)
    subjects = dataset.conditions[0].subjects
    return replace(
        dataset, subject_covariates=pd.DataFrame({"age": 20.0 + np.arange(len(subjects)) ** 2}, subjects)
    )


ZOO = {
    "m_0": ("features", {}, {"model": "m_0", "consequences": 3}),
    "two consequences": ("features", {}, {"consequences": 2, "adjust": False}),
    "saturated": ("features", {"alternatives": 5}, {"model": "m_03", "consequences": 4, "concentration": 3}),
    "solved": ("features", {"alternatives": 5, "features": 20}, {"consequences": 4, "adjust": False}),
    "solved, raw": (
        "features",
        {"alternatives": 5, "features": 20},
        {"consequences": 3, "raw_features": True},
    ),
    "inferred, adjusted": ("features", {}, {"consequences": 3}),
    "inferred, subjects": ("features", {"subjects": 3}, {"consequences": 3, "adjust": False}),
    "m_1": ("mixed", {}, {"model": "m_1"}),
    "m_2": ("mixed", {}, {"model": "m_2"}),
    "m_3": ("mixed", {}, {"model": "m_3"}),
    "h_m01_size": (
        "features",
        {"conditions": 3, "alternatives": 6},
        {"model": "h_m01_size", "consequences": 3},
    ),
    "ordered": ("lotteries", {}, {"adjust": False}),
    "two prizes": ("lotteries", {"prizes": (0, 1)}, {"adjust": "lapse"}),
    "linear, loss averse": ("lotteries", {}, {"utility": "linear", "loss_aversion": True, "adjust": False}),
    "cara, position": ("lotteries", {}, {"utility": "cara", "adjust": "position"}),
    "bounds, adjusted": ("bounds", {}, {}),
    "ordered, subjects": ("lotteries", {"subjects": 4}, {"adjust": False}),
    "subjects, adjusted": ("bounds", {"subjects": 3}, {"utility": "crra"}),
    "weighting, no prize of 0": ("lotteries", {"prizes": (-5, -1, 4, 10)}, {"adjust": "weighting"}),
    "beyond the logarithm": (
        "lotteries",
        {"prizes": (1, 3, 8, 20), "subjects": 3},
        {"utility": "crra", "adjust": False},
    ),
    "contextual": (
        "lotteries",
        {"prizes": (-5, 0, 4), "subjects": 3, "sparse": True},
        {"scale": "menu", "adjust": False},
    ),
    "formulas, within": (
        "lotteries",
        {"subjects": 4, "conditions": 2},
        {"formula": ["dose + age", "rho ~ dose * age", "lapse ~ dose"], "adjust": "lapse,position"},
    ),
    "formulas, between": (
        "lotteries",
        {"subjects": 3, "conditions": 2, "between": True},
        {"formula": ["rho ~ dose + age", "position ~ age"], "adjust": "lapse,position"},
    ),
    "formulas, pooled": ("lotteries", {"conditions": 3}, {"formula": "utilities ~ dose", "adjust": False}),
    "everything": (
        "bounds",
        {"subjects": 3, "conditions": 3},
        {"utility": "crra", "loss_aversion": True, "formula": "dose"},
    ),
}


def zoo_model(name):
    """The named model on its unanswered design."""
    beliefs, sizes, options = ZOO[name]
    plan = plan_models(design(beliefs, **sizes), ModelOptions(**options))[0]
    return (plan.adjusted or plan.plain)[0]


def answered(model, seed, **values):
    """Parameters from the prior, with any given `values`, and the model on answers drawn from them."""
    rng = np.random.default_rng(seed)
    truth = model.draw_prior(rng, 1)
    truth |= {name: np.broadcast_to(value, truth[name].shape) * 1.0 for name, value in values.items()}
    return truth, model.simulate(truth, rng)
