"""What a design can and cannot tell about α, whatever the answers turn out to be."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from seusens.model.model import Model
from seusens.model.parameters import Params
from seusens.model.parts.part import Adjustment
from seusens.model.rule import Rule
from seusens.model.stan.trait_pilot import information_at, plain_rule, pooled_params
from seusens.model.utility import trait_priors

LEAST_OWN_SHARE = 0.1  # a variance inflation of 10, the usual limit of collinearity
_NO_INFORMATION = 1e-12
_DEPENDENT = 1e-7  # above the error of finite differences
_USUAL_ALPHA = 20  # at which the close calls say most, as they do for real choosers


@dataclass(frozen=True)
class Saturation:
    rank: int
    consequences: int
    alternatives: int

    @property
    def saturated(self) -> bool:
        """Whether β can produce any ranking of the alternatives."""
        return self.rank * (self.consequences - 1) >= self.alternatives - 1


def saturation(rule: Rule) -> Saturation | None:
    """For the alternatives whose beliefs are inferred, if there are any."""
    used = np.unique(rule.choices.menus[rule.choices.offered])
    inferred = used[~rule.stated[used]]
    if rule.choices.features is None or not len(inferred):
        return None
    features = rule.choices.features[inferred]
    size = np.abs(features).max(axis=0)
    size = np.where(
        size > 1e-6 * np.median(size), size, np.inf
    )  # units do not count, but rounding noise is 0
    rank = np.linalg.matrix_rank(features / size, rtol=1e-6)
    return Saturation(int(rank), rule.spec.consequences, len(inferred))


@dataclass(frozen=True)
class Identification:
    """Of log α and the utility parameters, under stated beliefs."""

    unknowns: int
    determined: int  # independent combinations of them that the menus reveal
    alpha: bool


def identify(model: Model) -> Identification:
    """From the rank of the Fisher information, at a point with no special symmetry."""
    traits = len(trait_priors(model.spec))
    point = np.array([[0, *_uneven_traits(model)]])
    information = np.zeros((traits + 1, traits + 1))
    for rule in model.rules:
        gained = information_at(plain_rule(rule, subjects=False), partial(pooled_params, rule, {}), point)
        information += gained[1][0] / rule.choices.n_choices
    determined = _rank(information)
    return Identification(traits + 1, determined, alpha=determined > _rank(information[1:, 1:]))


def own_share(model: Model, part: Adjustment) -> float:
    """Of what the menus say about the part's parameter, the share that α and the utility cannot mimic."""
    (parameter,) = part.parameters
    neutral = parameter.support.free(np.array(parameter.neutral, float))
    point = np.array([[np.log(_USUAL_ALPHA), *_uneven_traits(model), neutral]])

    def params(points: np.ndarray) -> Params:
        own = {parameter.name: parameter.support.bound(points[:, 0, -1])}
        return pooled_params(model.rules[0], {}, points[..., :-1]) | own

    information = np.zeros((point.size, point.size))
    for rule in (plain_rule(each, subjects=False) for each in model.rules):
        with_part = replace(rule, spec=replace(rule.spec, adjustments=(part.name,)))
        information += information_at(with_part, params, point)[1][0]
    total, shared = information[-1, -1], information[-1, :-1]
    mimicked = shared @ np.linalg.pinv(information[:-1, :-1], rcond=_DEPENDENT) @ shared
    return float((total - mimicked) / max(total, _NO_INFORMATION * model.conditions[0].n_choices))


def _uneven_traits(model: Model) -> np.ndarray:
    centres = np.array([prior.mean for prior in trait_priors(model.spec).values()])
    return centres - 0.3 * np.sin(np.arange(len(centres)) + 1.0)


def _rank(information: np.ndarray) -> int:
    informed = np.diag(information) > _NO_INFORMATION
    scale = np.sqrt(np.diag(information)[informed])
    correlation = information[np.ix_(informed, informed)] / np.outer(scale, scale)
    return int((np.linalg.eigvalsh(correlation) > _DEPENDENT).sum())
