"""Leave-one-out cross-validation by Pareto-smoothed importance sampling."""

from dataclasses import dataclass

import numpy as np
from arviz_stats.base import array_stats

from seusens.analysis.intervals import finite
from seusens.model.parameters import Params
from seusens.model.rule import Rule
from seusens.summaries.fit import LooSummary

_TIGHT = 0.25  # a log-likelihood sd below which raw importance weights need no smoothing


@dataclass(frozen=True, eq=False)
class Loo:
    """Over units, each of which stands for `weight` identical ones."""

    elpd: np.ndarray
    p_loo: np.ndarray
    pareto_k: np.ndarray  # 0 where the weights were too even to need smoothing
    weight: np.ndarray
    draws: int

    @property
    def k_limit(self) -> float:
        return float(min(1 - 1 / np.log10(self.draws), 0.7))

    def to_dict(self) -> LooSummary:
        total, units = self.elpd @ self.weight, self.weight.sum()
        return {
            "elpd": float(total),
            "se": float(np.sqrt((self.elpd - total / units) ** 2 @ self.weight)),
            "p_loo": float(self.p_loo @ self.weight),
            "n": round(units),
            "n_high_pareto_k": round(self.weight[~(self.pareto_k <= self.k_limit)].sum()),
            "pareto_k_limit": self.k_limit,
            "max_pareto_k": finite(self.pareto_k.max()),
        }


def _log_mean_exp(values: np.ndarray) -> np.ndarray:
    top = values.max(axis=0)
    return top + np.log(np.exp(values - top).mean(axis=0))


def psis_loo(log_likelihood: np.ndarray, weight: np.ndarray | None = None) -> Loo:
    """From (draws, units)."""
    draws, units = log_likelihood.shape
    elpd, k = -_log_mean_exp(-log_likelihood), np.zeros(units)
    loose = log_likelihood.std(axis=0) > _TIGHT
    if loose.any():
        # A subject's draws can repeat, and no Pareto tail fits ties.
        untied = log_likelihood[:, loose] + np.linspace(0, 1e-8, draws)[:, None]
        elpd[loose], k[loose], _ = array_stats.loo(untied[None], chain_axis=0, draw_axis=1)
    return Loo(
        elpd, _log_mean_exp(log_likelihood) - elpd, k, np.ones(units) if weight is None else weight, draws
    )


def loo_by_choice(rule: Rule, params: Params) -> Loo:
    """Identical choices are computed once. Pass `rule.affordable` draws: all of theirs are held at once."""
    rule = rule.merged
    if rule.choices.are_probabilities:  # no one option was chosen, so a whole trial is left out
        by_row = np.concatenate([rule.log_likelihood(block) for block in rule.blocks(params)])
        return psis_loo(by_row / rule.choices.answers, rule.choices.answers)
    trial, slot = np.nonzero(rule.choices.counts)
    blocks = [rule.log_probabilities(block)[:, trial, slot] for block in rule.blocks(params)]
    return psis_loo(np.concatenate(blocks), rule.choices.counts[trial, slot])


def log_likelihood_by_problem(rule: Rule, params: Params) -> tuple[np.ndarray, np.ndarray]:
    """The labels of the problems asked, and the log-likelihood of the answers to each: (draws, problems)."""
    rule = rule.merged
    order = np.argsort(rule.choices.problem, kind="stable")
    asked, starts = np.unique(rule.choices.problem[order], return_index=True)
    blocks = [
        np.add.reduceat(rule.log_likelihood(block)[:, order], starts, axis=1) for block in rule.blocks(params)
    ]
    return rule.choices.problems[asked], np.concatenate(blocks)
