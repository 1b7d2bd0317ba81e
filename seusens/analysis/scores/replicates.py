"""What scores might be on other problems and subjects, and under other draws of the fitted utility."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtri

from seusens.analysis.intervals import side_of_zero
from seusens.analysis.scores.tally import Clusters, Tally
from seusens.summaries.common import Interval
from seusens.summaries.scores import ScoreContrast

DRAWS = 4000
_MOST_CLUSTERS = 500  # more are dealt into this many, whose sums vary as much


@dataclass(frozen=True, eq=False)
class Replicates:
    """Of several tallies at once, so that any function of a row of `draws` is paired."""

    values: np.ndarray  # (tallies,) as counted
    draws: np.ndarray  # (draws, tallies)

    def intervals(self) -> list[Interval]:
        return _around(self.values, self.draws)

    def contrast(self, weights: np.ndarray) -> ScoreContrast:
        """A weighted sum of the scores, such as a difference or a slope."""
        draws = self.draws @ weights
        (bounds,) = _around(np.array([self.values @ weights]), draws[:, None])
        return {
            **bounds,
            "p_negative": float(np.mean(draws < 0) + np.mean(draws == 0) / 2),
            "direction": side_of_zero(bounds),
        }


def _around(values: np.ndarray, draws: np.ndarray) -> list[Interval]:
    """The count stands as the median, and the interval reaches it even at the end of the scale."""
    low, high = np.quantile(draws, [0.05, 0.95], axis=0)
    ends = np.column_stack([values, np.minimum(low, values), np.maximum(high, values)])
    return [{"median": value, "q05": q05, "q95": q95} for value, q05, q95 in ends.tolist()]


def replicate(tallies: Sequence[Tally], rng: np.random.Generator, draws: int = DRAWS) -> Replicates:
    """A Bayesian bootstrap of the problems and of the subjects. A label has one weight in all the tallies."""
    values = np.array([tally.value for tally in tallies])
    shares = np.array([_unshared(tally) for tally in tallies]).T
    scores = values + np.column_stack([np.resize(tally.shifts, draws) for tally in tallies])
    scores += shares[0] * _bootstrap([tally.problems for tally in tallies], rng, draws)
    scores += shares[1] * _bootstrap([tally.subjects for tally in tallies], rng, draws)
    lowest, cells = np.array([[tally.lowest, tally.n_cells] for tally in tallies]).T
    # No bootstrap can draw a mistake that was never made. So Jeffreys' prior adds half a cell of the best
    # answers, and half a cell of the worst.
    best, worst = rng.gamma(0.5, size=(2, *scores.shape))
    scores = (np.clip(scores, lowest, 1) * cells + best + worst * lowest) / (cells + best + worst)
    return Replicates(values, scores)


def _unshared(tally: Tally) -> tuple[float, float]:
    """Factors on the two bootstraps' spreads. Both hold the cells' own noise, which must count only once.

    It is taken out of the one that has more clusters, since that one's variance is the better known.
    """
    problems, subjects = tally.problems, tally.subjects
    if min(len(problems.labels), len(subjects.labels)) == 1:
        return 1, 1
    more = max(problems, subjects, key=lambda clusters: clusters.effective_number)
    left = np.sqrt(1 - tally.cell_variance / more.variance) if more.variance > tally.cell_variance else 0
    return (left, 1) if more is problems else (1, left)


def _bootstrap(each: Sequence[Clusters], rng: np.random.Generator, draws: int) -> np.ndarray:
    """(draws, tallies): how far reweighting the clusters moves each score."""
    codes, labels = pd.factorize(np.concatenate([clusters.labels for clusters in each]))
    count = min(len(labels), _MOST_CLUSTERS)
    owner = np.repeat(range(len(each)), [len(clusters.labels) for clusters in each])
    place = rng.permutation(len(labels))[codes] % count, owner
    earned, possible = np.zeros((2, count, len(each)))
    np.add.at(earned, place, np.concatenate([clusters.earned for clusters in each]))
    np.add.at(possible, place, np.concatenate([clusters.possible for clusters in each]))
    weights = rng.standard_exponential((draws, count))
    moves = (weights @ earned) / (weights @ possible) - earned.sum(axis=0) / possible.sum(axis=0)
    # Few clusters understate their own spread, and leave it uncertain. This widens it to Student's t.
    freedom = np.maximum(np.rint([clusters.effective_number - 1 for clusters in each]), 1)
    distinct, which = np.unique(freedom, return_inverse=True)
    return moves * np.sqrt((distinct + 2) / chdtri(distinct, rng.random((draws, 1))))[:, which]
