"""Choosers whose true scores are known, simulated with none of the package's code."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

PRIZES = np.array([0, 20, 50, 100])
STANDARD, STANDARD_RHO = "crra:0.4", 0.4
_CLOSE = 0.05  # a gap in expected value, as a share of the best prize


@dataclass(frozen=True)
class Population:
    alpha: float
    rho: float = 0.7
    alpha_sd: float = 0  # of the logarithm, among subjects
    rho_sd: float = 0
    weighting: float = 1
    lapse: float = 0
    copying: float = 0  # the chance that a repeat gets the first answer again
    skipping: float = 0  # the chance that a subject never answers a close call


def _pairs(rng, problems):
    """(problems, 2, prizes): chances in twentieths, in lotteries that differ."""
    p = rng.multinomial(20, rng.dirichlet(np.full(len(PRIZES), 2), (2 * problems + 10, 2))) / 20
    return p[(p[:, 0] != p[:, 1]).any(axis=1)][:problems]


def _subjects(rng, population, count):
    """Each one's α, and utility of each prize."""
    alpha = population.alpha * np.exp(population.alpha_sd * rng.standard_normal((count, 1)))
    rho = population.rho * np.exp(population.rho_sd * rng.standard_normal((count, 1)))
    return alpha, (PRIZES / PRIZES[-1]) ** rho[..., None]


def _chances(population, p, alpha, utility):
    """Of taking the first option, and of answering at all."""
    at_least = np.clip(p[..., ::-1].cumsum(axis=-1)[..., ::-1], 1e-300, 1)[..., 1:]
    weight = np.exp(-((-np.log(at_least)) ** population.weighting))
    lead = ((weight[..., 0, :] - weight[..., 1, :]) * np.diff(utility)).sum(axis=-1)
    first = population.lapse / 2 + (1 - population.lapse) * (1 + np.tanh(alpha * lead / 2)) / 2
    close = np.abs((p[..., 0, :] - p[..., 1, :]) @ PRIZES) < _CLOSE * PRIZES[-1] - 1e-9
    return first, 1 - population.skipping * close


def true_scores(population, size=400_000):
    """Each of this many subjects meets one problem, and its answer is averaged over exactly."""
    rng = np.random.default_rng(0)
    p, (alpha, utility) = _pairs(rng, size)[:, None], _subjects(rng, population, size)
    first, answered = _chances(population, p, alpha, utility)
    apart = p[..., 0, :] - p[..., 1, :]

    def captured(worth):
        lead = (apart * worth).sum(axis=-1)
        return (answered * (2 * first - 1) * lead).sum() / (answered * np.abs(lead)).sum()

    better, worse = ((sign * apart.cumsum(axis=-1) < 1e-9).all(axis=-1) for sign in (1, -1))
    return {
        "captured": captured(utility),
        "ev_captured": captured(PRIZES),
        "standard_captured": captured(PRIZES**STANDARD_RHO),
        "dominated": (answered * (better * (1 - first) + worse * first)).sum()
        / (answered * (better | worse)).sum(),
        "answered": answered.mean(),
    }


def answers(rng, arms, problems, subjects=1, repeats=1):
    """The choices and lotteries tables. Every arm has subjects of its own, and all get the same problems."""
    p, tables = _pairs(rng, problems), []
    for arm, population in arms.items():
        first, answering = _chances(population, p, *_subjects(rng, population, subjects))
        taken = rng.random((subjects, problems, repeats)) >= first[..., None]
        taken = np.where(rng.random(taken.shape) < population.copying, taken[..., :1], taken)
        answered = rng.random((subjects, problems)) < answering
        subject, problem, repeat, option = np.indices((*taken.shape, 2)).reshape(4, -1)
        chosen = (taken[subject, problem, repeat] == option) & answered[subject, problem]
        trials = {"arm": arm, "subject": [f"{arm}-{each}" for each in subject], "problem": problem}
        trials |= {"trial": repeat * problems + problem, "alternative": 2 * problem + option}
        tables.append(pd.DataFrame(trials | {"chosen": chosen.astype(int)}))
    lottery, prize = np.indices((2 * problems, len(PRIZES))).reshape(2, -1)
    lotteries = pd.DataFrame({"alternative": lottery, "outcome": PRIZES[prize], "p": p.ravel()})
    return pd.concat(tables, ignore_index=True), lotteries
