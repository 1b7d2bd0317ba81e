"""How often a chooser answers one problem differently in two conditions, against how often in one.

If the condition makes no difference, a pair of answers from two conditions disagrees as often as a pair of
repeats does. No model is needed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtr

from seusens.analysis.quantities import Z_95
from seusens.data.choice_set import EMPTY, ChoiceSet
from seusens.data.spelling import label_keys
from seusens.model.grouping import group_rows, sum_by
from seusens.summaries.common import Interval
from seusens.summaries.differences import Reversals


@dataclass(frozen=True, eq=False)
class Questions:
    """A condition's answers, a row for each subject and problem. Numbers are the same in every condition."""

    label: str
    number: np.ndarray  # ascending
    problem: np.ndarray
    subject: np.ndarray
    counts: np.ndarray  # (questions, options), in the order of the options' labels
    alike: np.ndarray  # (questions,) the sum of each answer's chance of agreeing with itself, drawn twice


def reversals_among(conditions: Sequence[ChoiceSet]) -> Iterator[tuple[Reversals, float | None]]:
    """For each pair that shares a question. With each, if there are repeats, the p-value of no excess."""
    for a, b in combinations(_questions(conditions), 2):
        _, in_a, in_b = np.intersect1d(a.number, b.number, assume_unique=True, return_indices=True)
        if not len(in_a):
            continue
        first, second = a.counts[in_a], b.counts[in_b]
        between = 1 - (first * second).sum(axis=1) / (first.sum(axis=1) * second.sum(axis=1))
        own = np.ma.vstack([_among_repeats(a)[in_a], _among_repeats(b)[in_b]]).mean(axis=0)
        # Where some are repeated, both rates are of those, or their difference would mix in the problems'.
        kept = ~np.ma.getmaskarray(own) if own.count() else np.ones(len(own), bool)
        clusters = a.problem[in_a][kept], a.subject[in_a][kept]
        found: Reversals = {
            "a": a.label,
            "b": b.label,
            "n_problems": len(np.unique(clusters[0])),
            "between": _rate(between[kept], clusters),
        }
        if not own.count():
            yield found, None
            continue
        excess = between[kept] - own.compressed()
        # The spread about 0 is the least: a few questions that happen to agree are no evidence.
        error = max(_error(excess, clusters), np.linalg.norm(excess) / len(excess))
        found |= {"among_repeats": _rate(own.compressed(), clusters), "excess": _interval(excess, error, -1)}
        yield found, float(ndtr(-excess.mean() / error)) if error else 1.0


def _questions(conditions: Sequence[ChoiceSet]) -> list[Questions]:
    def numbered(labels: list[np.ndarray]) -> list[np.ndarray]:
        return np.split(pd.factorize(np.concatenate(labels))[0], np.cumsum(list(map(len, labels)))[:-1])

    alternatives = numbered([label_keys(c.alternatives) for c in conditions])
    problems, subjects = (
        numbered([c.problems for c in conditions]),
        numbered([c.subjects for c in conditions]),
    )
    width = max(c.menus.shape[1] for c in conditions)
    keys, counts = [], []
    for c, alternative, problem, subject in zip(conditions, alternatives, problems, subjects, strict=True):
        padding = ((0, 0), (0, width - c.menus.shape[1]))
        options = np.pad(np.where(c.offered, alternative[c.menus], EMPTY), padding, constant_values=EMPTY)
        order, answered = np.argsort(options, axis=1), c.answers > 0
        keys.append(np.column_stack([problem[c.problem], subject[c.subject], np.sort(options)])[answered])
        counts.append(np.take_along_axis(np.pad(c.counts, padding), order, axis=1)[answered])
    numbers = np.split(group_rows(np.vstack(keys))[0], np.cumsum(list(map(len, keys)))[:-1])
    found = []
    for c, number, key, count in zip(conditions, numbers, keys, counts, strict=True):
        distinct, first, row = np.unique(number, return_index=True, return_inverse=True)
        alike = np.bincount(row, (count**2 if c.are_probabilities else count).sum(axis=1))
        found.append(
            Questions(c.label, distinct, key[first, 0], key[first, 1], sum_by(row, count, len(first)), alike)
        )
    return found


def _among_repeats(questions: Questions) -> np.ma.MaskedArray:
    """The share of the pairs of a question's answers that disagree. Masked where there is no pair."""
    answers = np.ma.masked_less(questions.counts.sum(axis=1), 1.5)
    return 1 - ((questions.counts**2).sum(axis=1) - questions.alike) / (answers * (answers - 1))


def _error(values: np.ndarray, clusters: Sequence[np.ndarray]) -> float:
    """Of the mean: the larger of those that cluster by problem and by subject."""
    sums = (np.bincount(cluster, values - values.mean()) for cluster in clusters)
    return float(max(map(np.linalg.norm, sums))) / len(values)


def _rate(shares: np.ndarray, clusters: Sequence[np.ndarray]) -> Interval:
    return _interval(shares, _error(shares, clusters), 0)


def _interval(values: np.ndarray, error: float, least: float) -> Interval:
    mean = float(values.mean())
    return {"median": mean, "q05": max(mean - Z_95 * error, least), "q95": min(mean + Z_95 * error, 1)}
