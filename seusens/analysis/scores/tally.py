"""A score as a ratio of two sums over answers, added up by problem and by subject."""

from dataclasses import dataclass

import numpy as np

from seusens.model.grouping import group_rows, sum_by

Labelled = tuple[np.ndarray, np.ndarray]
"""Each row's index into some labels, and those labels."""


@dataclass(frozen=True, eq=False)
class Clusters:
    """The problems, or the subjects. Two tallies are paired wherever their labels agree."""

    labels: np.ndarray
    earned: np.ndarray
    possible: np.ndarray

    @property
    def effective_number(self) -> float:
        return _effective_number(self.possible)

    @property
    def variance(self) -> float:
        return _variance(self.earned, self.possible)


@dataclass(frozen=True, eq=False)
class Tally:
    value: float
    problems: Clusters
    subjects: Clusters
    n_cells: float  # the effective number. A cell is one subject's answers to one problem.
    cell_variance: float  # of the score, were the cells independent
    shifts: np.ndarray  # how far each draw of the fitted utility moves the score
    lowest: float  # that the score can be


def tally_of(
    earned: np.ndarray,
    possible: np.ndarray,
    problem: Labelled,
    subject: Labelled,
    by_draw: np.ndarray | None = None,
    lowest: float = 0,
) -> Tally | None:
    """The score Σ earned / Σ possible of these rows, from `lowest` to 1. None if nothing was possible.

    `by_draw` is the score under each draw of whatever `earned` and `possible` were averaged over.
    """
    if not (counts := possible > 0).any():
        return None
    sums = np.column_stack([earned, possible])[counts]

    def clusters(index: np.ndarray, labels: np.ndarray) -> Clusters:
        group, first = group_rows(index[counts])
        return Clusters(labels[index[counts][first]], *sum_by(group, sums, len(first)).T)

    cell, first = group_rows(problem[0][counts], subject[0][counts])
    cells = sum_by(cell, sums, len(first)).T
    by_draw = np.array([cells[0].sum() / cells[1].sum()]) if by_draw is None else by_draw
    value = float(np.median(by_draw))
    return Tally(
        value,
        clusters(*problem),
        clusters(*subject),
        _effective_number(cells[1]),
        _variance(*cells),
        by_draw - value,
        lowest,
    )


def _effective_number(sizes: np.ndarray) -> float:
    """Kish's: a few large ones among many small ones count as few."""
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def _variance(earned: np.ndarray, possible: np.ndarray) -> float:
    influence = (earned - possible * earned.sum() / possible.sum()) / possible.sum()
    return float(influence @ influence)
