"""Which trials repeat an earlier one, and which rows of a table are alike."""

import numpy as np

from seusens.data import arrays
from seusens.data.choice_set import EMPTY, ChoiceSet

FRESH = -1
"""Marks a trial that repeats no earlier one."""


def group_rows(*columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of these columns in order of appearance.

    Returns each row's group and each group's first row. A matrix counts as its columns.
    """
    return arrays.group((part for block in columns for part in np.atleast_2d(block.T)), len(columns[0]))


def sum_by(group: np.ndarray, values: np.ndarray, groups: int) -> np.ndarray:
    """The rows of a matrix, added up by group."""
    return np.column_stack([np.bincount(group, column, groups) for column in values.T])


def first_asked(choices: ChoiceSet) -> np.ndarray:
    """For each trial, the first one in which its subject met the same problem and options, or FRESH.

    Counts and probabilities have no order of answers, and twin options cannot be told apart, so none repeats.
    """
    options = np.sort(choices.menus, axis=1)
    twins = ((options[:, 1:] == options[:, :-1]) & (options[:, 1:] != EMPTY)).any(axis=1)
    eligible = (choices.counts.max(axis=1) == 1) & (choices.answers == 1) & ~twins
    eligible &= not choices.are_probabilities
    group, first = group_rows(choices.subject, choices.problem, options, eligible)
    earlier = first[group]
    return np.where(eligible & (earlier < np.arange(len(earlier))), earlier, FRESH)


def first_answer_slots(menus: np.ndarray, counts: np.ndarray, first: np.ndarray) -> np.ndarray:
    """Where each repeated trial shows the answer that was given the first time, or FRESH."""
    slots = np.full(len(menus), FRESH)
    repeats = np.flatnonzero(first != FRESH)
    answer = menus[first[repeats], counts[first[repeats]].argmax(axis=1)]
    slots[repeats] = (menus[repeats] == answer[:, None]).argmax(axis=1)
    return slots
