"""Probability weighting: Prelec's w(p) = exp(−(−ln p)^γ), applied to cumulative probabilities."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from seusens.data.choice_set import Lotteries
from seusens.model import supports
from seusens.model.beliefs import centre
from seusens.model.grouping import group_rows
from seusens.model.parameters import Parameter, Params
from seusens.model.parts.part import BeliefPart
from seusens.model.priors import Either, LogNormal

if TYPE_CHECKING:
    from seusens.model.model import Model
    from seusens.model.rule import Rule
    from seusens.model.stan.layout import Layout

_MEANING = "1 takes probabilities as stated; less overweights rare extremes"
_PRIOR = Either(LogNormal(0, 0.05), LogNormal(0, 0.5))
_DIGITS = 12  # w is steep near 1, where a sum's rounding would show


@lru_cache(maxsize=8)
def _cumulative(lotteries: Lotteries) -> np.ndarray:
    """(2, alternatives, branches): the chance of a more extreme prize of the same sign, and of this one too.

    Gains count from the best prize down, and losses from the worst up.
    """
    p, amounts = centre(lotteries), lotteries.prizes[lotteries.branches]
    reached = np.zeros_like(p)
    for side, rank in ((amounts >= 0, -amounts), (amounts < 0, amounts)):
        order = np.argsort(rank, axis=1)
        running = np.take_along_axis(p * side, order, axis=1).cumsum(axis=1)
        reached += side * np.take_along_axis(running, np.argsort(order, axis=1), axis=1)
    return np.clip([reached - p, reached], 0, 1).round(_DIGITS)


def _log_surprise(p: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(-np.log(p))


class Weighting(BeliefPart):
    """Where gains and losses mix, the weights need not sum to 1. The rest falls on a prize of 0."""

    name, noun = "weighting", "probability weighting"
    parameters = (Parameter("weighting", "γ", _MEANING, _PRIOR, supports.POSITIVE, 1, True),)
    mimics_utility = True

    def lacking(self, model: Model) -> str | None:
        if model.spec.beliefs != "stated":
            return "stated probabilities for every alternative"
        risky = any((_cumulative(choices.lotteries) % 1).any() for choices in model.conditions)
        return None if risky else "lotteries with more than one prize"

    def beliefs(
        self, rule: Rule, params: Params, alternatives: np.ndarray, chooser: np.ndarray, belief: np.ndarray
    ) -> np.ndarray:
        chances = _cumulative(rule.choices.lotteries)[:, alternatives]
        who = np.broadcast_to(chooser[:, None], chances.shape).ravel()
        level, first = group_rows(chances.ravel(), who)
        gamma = rule.own(self, params, who[first])["weighting"]
        weights = np.exp(-np.exp(_log_surprise(chances.ravel()[first])[:, None] * gamma))
        before, reached = level.reshape(chances.shape)
        return weights[reached] - weights[before]

    def stan_data(self, model: Model, layout: Layout) -> dict[str, Any]:
        chances = np.concatenate([layout.by_branch(lambda x, end=end: _cumulative(x)[end]) for end in (0, 1)])  # type: ignore[misc]
        unit = np.tile(layout.unit[layout.stated_branches[0]], 2)
        between = np.flatnonzero(chances % 1)
        level, first = group_rows(chances[between], unit[between])
        place = 1 + chances.astype(int)
        place[between] = 3 + level
        before, reached = np.split(place, 2)
        return {
            "levels": len(first),
            "log_surprise": _log_surprise(chances[between][first]),
            "level_unit": unit[between][first] + 1,
            "level_before": before,
            "level_reached": reached,
            "has_losses": int(layout.prizes[0] < 0),
        }

    def start(self, model: Model, parameter: Parameter, noise: np.ndarray) -> tuple[float, np.ndarray]:
        return 0, noise / 2
