"""What a fit means in terms that do not depend on the scale of the features."""

from functools import cache
from itertools import combinations
from math import comb

import numpy as np

from seusens.model.parameters import Params
from seusens.model.parts.part import Adjustment, AnswerPart, BeliefPart
from seusens.model.rule import Rule
from seusens.model.subjects import without

_TIE = 1e-9
_EXACT = 1e12  # a factor on α that leaves no imprecision
IMPRECISION = "imprecision"


def seu_eta(rule: Rule, params: Params) -> np.ndarray:
    """Expected utility by the SEU standard, at the probabilities as stated: (draws, trials, slots)."""
    return rule.menu_eta(rule.as_stated(params))


def shortfall(rule: Rule, eta: np.ndarray) -> np.ndarray:
    """How far each option's η falls below the best of its menu: 0 for maximisers and for empty slots."""
    best = (eta + np.where(rule.choices.offered, 0, -np.inf)).max(axis=2, keepdims=True)
    gap = (best - eta) * rule.choices.offered
    return gap * (gap > _TIE)


def _expected(rule: Rule, p: np.ndarray, values: np.ndarray) -> np.ndarray:
    return (p * values).sum(axis=2) @ rule.choices.answers


def _lost_by_chance(rule: Rule, gap: np.ndarray) -> np.ndarray:
    lost = gap.sum(axis=2) @ (rule.choices.answers / rule.choices.menu_sizes)
    return np.maximum(lost, np.finfo(float).tiny)


def choice_quality(rule: Rule, params: Params) -> tuple[np.ndarray, np.ndarray]:
    """Per draw, `p_best` and the captured share.

    p_best is the mean over choices of the probability of choosing a maximiser. The captured share is
    Σ(E[η chosen] − mean η) / Σ(max η − mean η): 0 for random choice and 1 for a maximiser.
    """
    rule, best, captured, altered = rule.merged, [], [], rule.spec.parts_of(BeliefPart)
    for block in rule.blocks(params):
        eta = seu_eta(rule, block)
        gap, p = shortfall(rule, eta), rule.fresh_probabilities(block, None if altered else eta)
        best.append(_expected(rule, p, gap == 0) / rule.choices.n_choices)
        captured.append(1 - _expected(rule, p, gap) / _lost_by_chance(rule, gap))
    return np.concatenate(best), np.concatenate(captured)


def p_best_by_chance(rule: Rule, params: Params) -> float:
    rule = rule.merged
    maximisers = (shortfall(rule, seu_eta(rule, next(rule.blocks(params)))) == 0) & rule.choices.offered
    return float(
        np.average(
            maximisers.sum(axis=2).mean(axis=0) / rule.choices.menu_sizes, weights=rule.choices.answers
        )
    )


def lost_utility(rule: Rule, params: Params) -> Params:
    """Per draw, the share of attainable expected utility that each cause loses. They sum to 1 − captured.

    Causes overlap, so each gets its Shapley value: what it adds, averaged over the orders of adding them.
    """
    rule = rule.merged
    causes = [IMPRECISION, *(part.name for part in rule.spec.parts_of(Adjustment) if part.loses_utility)]
    sets = [frozenset(chosen) for size in range(len(causes) + 1) for chosen in combinations(causes, size)]
    blocks = [_losses(rule, block, sets) for block in rule.blocks(params)]
    lost = {present: np.concatenate([block[present] for block in blocks]) for present in sets}
    return {
        cause: np.sum(
            [
                (lost[s | {cause}] - lost[s]) / (len(causes) * comb(len(causes) - 1, len(s)))
                for s in sets
                if cause not in s
            ],
            axis=0,
        )
        for cause in causes
    }


def _losses(rule: Rule, params: Params, sets: list[frozenset[str]]) -> dict[frozenset[str], np.ndarray]:
    """The share lost with only each set of causes at work."""
    adjustments, mixing = rule.spec.parts_of(Adjustment), rule.spec.parts_of(AnswerPart)
    altering = {part.name for part in rule.spec.parts_of(BeliefPart)}

    def only(present: frozenset[str]) -> Params:
        return without(rule.spec, params, (part for part in adjustments if part.name not in present))

    @cache
    def eta(present: frozenset[str]) -> np.ndarray:
        return rule.menu_eta(only(present))

    @cache
    def softmax(present: frozenset[str]) -> np.ndarray:
        return rule.softmax(only(present), eta(present & altering), 1 if IMPRECISION in present else _EXACT)

    gap, lost = shortfall(rule, eta(frozenset())), {}
    by_chance = _lost_by_chance(rule, gap)
    for present in sets:
        p = softmax(present - {part.name for part in mixing})
        for part in mixing:
            p = part.fresh(rule, rule.own(part, params), p) if part.name in present else p
        lost[present] = _expected(rule, p, gap) / by_chance
    return lost


def deterministic_log_likelihood(rule: Rule, params: Params) -> np.ndarray:
    """Per draw, the log-likelihood in the limit of infinite α."""
    rule, parts = rule.merged, []
    for block in rule.blocks(params):
        limit = -_EXACT * shortfall(rule, rule.menu_eta(block))
        parts.append((rule.log_probabilities(block, limit) * rule.choices.counts).sum(axis=(1, 2)))
    return rule.choices.weight * np.concatenate(parts)
