"""The three published statistics, each with p = P(replicated ≥ observed)."""

from statistics import NormalDist

import numpy as np

from seusens.analysis.predictive.check import LEVEL, Check, about
from seusens.model.parameters import Params
from seusens.model.rule import Rule, draw_counts

PUBLISHED = {
    "log_likelihood": "The log-likelihood of the answers is",
    "modal_choices": "The count of choices of the likeliest option is",
    "chosen_probability": "The total probability of the chosen options is",
}
_ADVICE = " No α fits these answers. See the other checks, and whether the prior on α is too narrow."


def published_checks(rule: Rule, params: Params, rng: np.random.Generator) -> list[Check]:
    merged = rule.merged
    blocks = [_statistics(merged, block, rng) for block in merged.blocks(merged.affordable(params))]
    statistics = np.concatenate(blocks, axis=2)
    return [_judged(name, *pair) for name, pair in zip(PUBLISHED, statistics, strict=True)]


def _statistics(rule: Rule, params: Params, rng: np.random.Generator) -> np.ndarray:
    """(statistics, observed or replicated, draws)"""
    log_p = rule.log_probabilities(params)
    p = np.exp(log_p)
    counts, replicated = rule.choices.counts, draw_counts(p, rule.choices.answers, rng)
    scores = (log_p, p == p.max(axis=2, keepdims=True), p)
    return np.array(
        [[np.einsum("dts,ts->d", s, counts), np.einsum("dts,dts->d", s, replicated)] for s in scores]
    )


def _judged(name: str, observed: np.ndarray, replicated: np.ndarray) -> Check:
    excess = replicated - observed
    excess[np.isclose(replicated, observed, rtol=1e-12, atol=1e-12)] = 0
    above, below = float(np.mean(excess >= 0)), float(np.mean(excess <= 0))
    # A few hundred replicates cannot resolve the level, so the distance must bear it out.
    far = abs(excess.mean()) > NormalDist().inv_cdf(1 - LEVEL / 2) * excess.std()
    passed = not (2 * min(above, below) < LEVEL and far)
    seen, expected = float(observed.mean()), float(replicated.mean())
    message = f"{PUBLISHED[name]} {about(seen)}, where the model expects {about(expected)}."
    return Check(name, passed, above, message + ("" if passed else _ADVICE), seen, expected)
