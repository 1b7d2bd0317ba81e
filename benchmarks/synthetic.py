"""Lottery choices from a known chooser, simulated here and not by the package's own model."""

import numpy as np
import pandas as pd

PRIZES = np.array([0, 10, 25, 50])
UTILITIES = np.array([0, 0.35, 0.65, 1])


def rank_dependent_utility(p, weighting):
    """Of lotteries over PRIZES, with Prelec's weights. It is expected utility at a weighting of 1."""
    at_least = p[:, :0:-1].cumsum(axis=1)[:, ::-1].round(12)  # the chance of each step up in utility
    with np.errstate(divide="ignore"):
        return np.exp(-(np.abs(np.log(at_least)) ** weighting)) @ np.diff(UTILITIES)


def lottery_study(
    rng, *, alpha=20.0, conditions=1, subjects=1, problems=100, repeats=3, alternatives=30,
    size=3, position=0.0, lapse=0.0, copying=0.0, subject_sd=0.0, weighting=1.0,
):  # fmt: skip
    """The choices and lotteries tables. All choosers get the same menus."""
    p = rng.dirichlet(np.ones(len(PRIZES)), alternatives)
    start = rng.integers(alternatives, size=(problems, 1))
    menus = (
        start + np.cumsum(rng.integers(1, alternatives // size, (problems, size)), axis=1)
    ) % alternatives
    shape = (conditions, subjects, problems, repeats, size)
    shown = rng.permuted(np.broadcast_to(menus[:, None], shape), axis=-1)
    own = alpha * np.exp(subject_sd * rng.standard_normal((conditions, subjects, 1, 1, 1)))
    value = own * rank_dependent_utility(p, weighting)[shown] + position * (np.arange(size) == 0)
    value = value * (rng.random((*shape[:-1], 1)) >= lapse) + rng.gumbel(size=shape)
    answer = np.take_along_axis(shown, value.argmax(axis=-1)[..., None], axis=-1)
    answer = np.where(rng.random(answer.shape) < copying, answer[..., :1, :], answer)
    condition, subject, problem, repeat, slot = np.indices(shape).reshape(5, -1)
    subject += condition * subjects * (subjects > 1)  # each condition has its own
    choices = pd.DataFrame(
        {"dose": condition, "subject": subject, "trial": problem * repeats + repeat, "problem": problem}
        | {
            "alternative": shown.ravel(),
            "position": slot + 1,
            "chosen": (shown == answer).ravel().astype(int),
        }
    )
    lotteries = {
        "alternative": np.repeat(range(alternatives), len(PRIZES)),
        "outcome": np.tile(PRIZES, alternatives),
    }
    return choices, pd.DataFrame(lotteries | {"p": p.ravel()})
