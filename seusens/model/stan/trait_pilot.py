"""A quick fit of log α and the utility traits, pooled or for each subject, by Fisher scoring."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from seusens.model.grouping import sum_by
from seusens.model.parameters import Params
from seusens.model.priors import Normal
from seusens.model.rule import Rule
from seusens.model.utility import from_traits, trait_priors

_NUDGE = 1e-4
_MOST_STEPS = 40
_LONGEST_STEP = 0.7

Estimate = tuple[np.ndarray, np.ndarray]
"""Modes (units, 1 + traits) and the information that the choices give about them."""


def plain_rule(rule: Rule, *, subjects: bool) -> Rule:
    spec = replace(rule.spec.plain, subjects=subjects)
    return replace(rule, spec=spec, first_answer=np.zeros_like(rule.first_answer)).merged


def pooled_params(rule: Rule, fixed: Params, points: np.ndarray) -> Params:
    """Parameters from `points` (draws, 1, log α and traits), beside single draws of those held fixed."""
    held = {name: np.repeat(value, len(points), axis=0) for name, value in fixed.items()}
    return held | from_traits(rule.spec, points[:, 0, 1:]) | {"alpha": np.exp(points[:, 0, 0])}


def fit_pooled(rule: Rule) -> Estimate:
    """For stated beliefs."""
    plain, alpha = plain_rule(rule, subjects=False), rule.spec.alpha_prior
    priors = [Normal(alpha.mean, alpha.sd), *trait_priors(rule.spec).values()]
    mean, sd = np.array([(prior.mean, prior.sd) for prior in priors]).T
    return _score(plain, partial(pooled_params, rule, {}), mean[None], sd)


def fit_subjects(rule: Rule, level: np.ndarray, spread: np.ndarray, fixed: Params) -> Estimate:
    """Each subject's departure from the pooled `level`, under a normal prior of that `spread`."""

    def params(points: np.ndarray) -> Params:
        return pooled_params(rule, fixed, np.tile(level, (len(points), 1, 1))) | {"subject_effect": points}

    origin = np.zeros((len(rule.choices.subjects), len(level)))
    return _score(plain_rule(rule, subjects=True), params, origin, spread)


def information_at(
    rule: Rule, params: Callable[[np.ndarray], Params], point: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each unit's score and Fisher information. Units share no trials, so all are nudged at once."""
    units, size = point.shape
    log_p = rule.log_probabilities(params(point + _NUDGE * np.eye(size + 1, size, -1)[:, None]))
    slopes = (log_p[1:] - log_p[0]) / _NUDGE
    expected = np.exp(log_p[0]) * rule.choices.answers[:, None] * rule.choices.weight
    score = np.einsum("its,ts->ti", slopes, rule.choices.counts) * rule.choices.weight
    information = np.einsum("its,jts->tij", slopes * expected, slopes).reshape(len(score), -1)
    return sum_by(rule.chooser, score, units), sum_by(rule.chooser, information, units).reshape(
        -1, size, size
    )


def _score(rule: Rule, params: Callable[[np.ndarray], Params], mean: np.ndarray, sd: np.ndarray) -> Estimate:
    point, reach, last = mean.copy(), np.full((len(mean), 1), _LONGEST_STEP), np.zeros_like(mean)
    for _ in range(_MOST_STEPS):
        score, information = information_at(rule, params, point)
        gradient = score - (point - mean) / sd**2
        step = np.linalg.solve(information + np.diag(sd**-2.0), gradient[..., None])[..., 0]
        if (step * gradient).sum(axis=1).mean() < 0.02:
            break
        # A unit that turns back has overshot.
        reach = np.where((step * last).sum(axis=1, keepdims=True) < 0, reach / 2, reach)
        last = step * reach / np.maximum(np.abs(step).max(axis=1, keepdims=True), reach)
        point = point + last
    return point, information
