"""The menus that say most about α, the utilities or an adjustment, for a chooser known only roughly."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from seusens.analysis.quantities import Z_95
from seusens.checks.simulated.chooser import known_parameters
from seusens.data.choice_set import Dataset
from seusens.errors import InputError
from seusens.model.model import Model
from seusens.model.options import ModelOptions
from seusens.model.parameters import Params
from seusens.model.plan import plan_models
from seusens.planning.design.information import Neighbourhood
from seusens.planning.design.menus import random_menus
from seusens.planning.design.pool import Menu, Pool, offering
from seusens.study_file.keys import Design
from seusens.summaries.planning import Optimised

_CANDIDATES = 30_000
_CHOOSERS = 32
_LOG_ALPHA_DOUBT = 0.35  # so α is within a factor of two of the guess
_MOST_STEPS = 100


def informative_menus(
    pool: Pool, count: int, repeats: int, keys: Design, rng: np.random.Generator
) -> tuple[list[Menu], Optimised]:
    """Menus that minimise the target's posterior sd, averaged over plausible choosers.

    Lapses and the other parameters count as unknown. Also gives the approximate width of the target's 90%
    interval, with these menus and with as many average ones.
    """
    candidates = _candidates(pool, max(2 * _CANDIDATES // pool.sizes[-1], 2 * count), rng)
    model = _model(pool, candidates, keys)
    absent = {"lapse": [0.0], "weighting": [1.0]}
    stated = {name: value for name, value in absent.items() if name in model.parameters}
    stated |= {"utilities": keys.utilities} if keys.utilities else {}
    informations, aims = [], []
    for _ in range(_CHOOSERS):
        alpha = {"alpha": [keys.alpha * rng.lognormal(0, _LOG_ALPHA_DOUBT)]}
        (truth,) = known_parameters((model,), stated | alpha, rng)
        near = Neighbourhood.of(model, model.for_condition(truth, 0))
        scores = near.scores(model.rules[0]).transpose(1, 0, 2)
        informations.append((repeats * scores @ scores.mT).astype(np.float32))
        aims.append(near.slopes(_target(model, near.params, keys)))
    information, aim = np.stack(informations, axis=1), np.array(aims)
    picked = _pick(information, aim, count)
    width, random_width = (
        float(2 * Z_95 * _doubt(total, aim)[0].mean())
        for total in (information[picked].sum(0), count * information.mean(0))
    )
    assert keys.optimise
    optimised = Optimised(target=keys.optimise, alpha=keys.alpha, width=width, random_width=random_width)
    return [candidates[i] for i in picked], optimised


def _candidates(pool: Pool, most: int, rng: np.random.Generator) -> list[Menu]:
    if pool.situations or pool.n_menus > 2 * most:
        return random_menus(pool, most, rng)
    every = [menu for size in pool.sizes for menu in combinations(range(len(pool.names)), size)]
    return [every[i] for i in rng.permutation(len(every))[:most]]


def _model(pool: Pool, candidates: list[Menu], keys: Design) -> Model:
    if not pool.all_stated:
        raise InputError("optimise needs a lottery for every alternative, to know which menus are close.")
    choices = replace(offering(pool.choices, candidates), features=None, feature_names=())
    assert choices.lotteries is not None
    if keys.optimise == "ambiguity" and not choices.lotteries.ambiguous:
        raise InputError("To optimise for ambiguity, set bounds, or give lotteries with p_low and p_high.")
    # Position is left out: counterbalancing keeps it apart from the rest.
    unordered = Dataset((replace(choices, ordered=np.zeros_like(choices.ordered)),))
    (model,) = plan_models(unordered, ModelOptions(utility="ordered" if keys.utilities else None))[0].adjusted
    if keys.optimise == "weighting" and "weighting" not in model.parameters:
        raise InputError("No menus of these lotteries can tell probability weighting from the utilities.")
    if keys.optimise == "utilities" and (model.spec.consequences < 3 or model.spec.utility == "linear"):
        raise InputError("No menu of these lotteries reveals a utility. That takes three or more prizes.")
    return model


def _target(model: Model, params: Params, keys: Design) -> np.ndarray:
    """(draws, quantities)"""
    if keys.optimise == "utilities":
        return model.rules[0].utilities(params)[:, 1:-1]
    assert keys.optimise
    return model.parameters[keys.optimise].support.free(params[keys.optimise])[:, None]


def _doubt(total: np.ndarray, aim: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each chooser's root mean posterior variance of the targets, and how fast information lowers it."""
    lever = np.linalg.solve(total + np.eye(total.shape[-1]), aim)
    sd = np.sqrt((aim * lever).sum(axis=1).mean(axis=1)) + 1e-12
    return sd, lever @ lever.mT / sd[:, None, None]


def _pick(information: np.ndarray, aim: np.ndarray, count: int) -> np.ndarray:
    """Add the menus of steepest gain, then exchange each once (Wynn's and Fedorov's algorithms)."""
    flat, total = information.reshape(len(information), -1), np.zeros(information.shape[1:])
    used = np.zeros(len(information), dtype=bool)
    batches = np.array_split(np.arange(count), min(count, _MOST_STEPS))
    picked = np.zeros(count, dtype=int)
    for exchanging in (False, True):
        for batch in batches:
            before = _doubt(total, aim)[0].mean()
            if exchanging:
                total, used[picked[batch]] = total - information[picked[batch]].sum(axis=0), False
            gain = np.where(used, -np.inf, flat @ _doubt(total, aim)[1].ravel().astype(flat.dtype))
            best = np.argsort(-gain, kind="stable")[: len(batch)]
            if not exchanging or _doubt(total + information[best].sum(axis=0), aim)[0].mean() < before:
                picked[batch] = best
            total, used[picked[batch]] = total + information[picked[batch]].sum(axis=0), True
    return picked
