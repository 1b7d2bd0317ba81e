"""How many sampled answers one row of choice probabilities is worth.

Probabilities have no sampling noise, so all that limits α is how far the problems scatter about the model.
The likelihood is raised to the power at which it claims that much spread in log α, and no less.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from seusens.analysis.quantities import Z_95
from seusens.model.model import Model
from seusens.model.parameters import Params
from seusens.model.rule import Rule
from seusens.sampling.posterior import Posterior
from seusens.summaries.fit import Finding

_PILOTS = 3
_SETTLED = 2.0  # a pilot within this factor of its weight leaves much the same residuals as the fit
_MOST_LEVERAGE = 0.8


def weighed(model: Model, pilot: Callable[[Model], Posterior]) -> Model:
    """With a weight for each condition that holds one chooser's probabilities. `pilot` is a short fit."""
    wanted = [c.are_probabilities and len(c.subjects) == 1 for c in model.conditions]
    for _ in range(_PILOTS * any(wanted)):
        fitted = zip(pilot(model).by_condition(), wanted, strict=True)
        weights = np.array([weight_of(*pair) if own else 1.0 for pair, own in fitted])
        change = weights / [c.weight for c in model.conditions]
        conditions = (replace(c, weight=w) for c, w in zip(model.conditions, weights.tolist(), strict=True))
        model = replace(model, conditions=tuple(conditions))
        if np.abs(np.log(change)).max() < np.log(_SETTLED):
            break
    return model


def weight_of(rule: Rule, params: Params) -> float:
    """The variance of α's efficient score under sampled answers, over its variance among the problems."""
    rule = rule.merged
    c, params = rule.choices, rule.affordable(params)
    log_alpha = np.log(params["alpha"])
    log_p = np.concatenate([rule.log_probabilities(block) for block in rule.blocks(params)]) * c.offered
    drawn = np.exp(log_p) * c.offered
    p = drawn.mean(axis=0)
    bend = ((drawn - p) * log_p).mean(axis=0)  # an answer's information, times the posterior's variance
    # How far each answer would move the posterior mean, which allows for every other parameter.
    score = np.einsum("d,dts->ts", log_alpha - log_alpha.mean(), log_p) / len(log_alpha)
    score -= (score * p).sum(axis=1, keepdims=True)

    problem, expected = np.unique(c.problem, return_inverse=True)[1], p * c.answers[:, None]
    if_sampled, pull, leverage = (
        np.bincount(problem, each.sum(axis=1))
        for each in (expected * score**2, c.counts * score, c.weight * c.answers[:, None] * bend)
    )
    if not if_sampled.any():
        return 1.0
    pull = pull - if_sampled * pull.sum() / if_sampled.sum()  # what all pull alike is the prior's doing
    pull /= 1 - np.minimum(leverage, _MOST_LEVERAGE)  # a fit bends towards each problem, and hides its misfit
    problems = if_sampled.sum() ** 2 / (if_sampled**2).sum()  # that bear on α, in effect
    of_one_answer = c.n_choices / len(if_sampled)  # the dispersion if each problem had one sampled answer
    # Few problems can lie close by luck, or because a steep curve passes between them. So half a problem of
    # sampled answers is added, and the interval is widened to Student's t.
    dispersion = (pull**2).sum() / if_sampled.sum() + of_one_answer / 2 / problems
    dispersion *= (stdtrit(max(problems - 1, 1), 0.95) / Z_95) ** 2
    return float(1 / min(dispersion, of_one_answer))


def probability_findings(leading: Sequence[Model]) -> list[Finding]:
    held = [c for model in leading for c in model.conditions if c.are_probabilities]
    if not held:
        return []
    if len(held[0].subjects) > 1:
        worth = (
            "With several subjects, a trial counts as one sampled answer, which errs towards wide intervals."
        )
    else:
        low, high = (f"{end(c.weight for c in held):.3g}" for end in (min, max))
        span = low if low == high else f"from {low} to {high}"
        worth = f"By the scatter among the problems, a trial is worth {span} of those."
    message = (
        f"These are choice probabilities, so α is that of endless sampled answers. {worth} The checks and "
        "the verdict allow each trial the noise of one sampled answer, and so can miss a small fault."
    )
    return [{"code": "choice_probabilities", "message": message, "conditions": [c.label for c in held]}]
