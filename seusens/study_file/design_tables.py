"""A design's tables as labelled trials, and what a prompt can say of each alternative."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from seusens.data import formats, lookup, selection
from seusens.data.column import Column
from seusens.data.detect import vocabulary
from seusens.data.detect.lookups import describe_lookup
from seusens.data.formats import Input
from seusens.data.spelling import label_keys
from seusens.data.table import Table
from seusens.study_file.keys import Design
from seusens.study_file.style import STYLES, is_style, style_named
from seusens.study_file.texts import read_texts


class Branch(NamedTuple):
    outcome: float
    p_low: float
    p_high: float  # equal to `p_low` where the probability is exact


@dataclass(frozen=True)
class Trial:
    name: str
    problem: str
    alternatives: tuple[str, ...]  # in the order shown
    columns: dict[str, str]  # those of the design that have one value in each trial
    style: dict[str, str]  # the keys of `Style` that the design sets for this trial


@dataclass(frozen=True, eq=False)
class DesignTables:
    trials: list[Trial]
    lotteries: dict[str, tuple[Branch, ...]]
    texts: dict[str, str]
    notes: list[str]


def read_design(design: Design) -> DesignTables:
    assert design.choices is not None
    table, _ = formats.read_table(design.choices, "design")
    offered = _filled(table, "alternative")
    index, names = offered.labels()
    notes: list[str] = []
    lotteries = {} if design.lotteries is None else _lotteries(design.lotteries, table, names, notes)
    given = {} if design.texts is None else read_texts(design.texts)
    by_key = dict(zip(label_keys(given), given.values(), strict=True))
    texts = {name: by_key[key] for name, key in zip(names, label_keys(names), strict=True) if key in by_key}
    described = np.array([name in lotteries or name in texts for name in names])
    offered.reject(~described[index], "which has neither a lottery nor a text.")
    return DesignTables(_trials(table, offered), lotteries, texts, notes)


def _filled(table: Table, role: str) -> Column:
    column = table[vocabulary.find(table, role) or role]
    column.reject(column.text == "", "but every row of a design needs a value there.")
    return column


def _trials(table: Table, offered: Column) -> list[Trial]:
    """Unlike `load`, this keeps the trials' labels, by which the log knows them."""
    trials = _filled(table, "trial")
    trial, trial_names = trials.labels()
    item, names = offered.labels()

    def repeats(values: np.ndarray) -> np.ndarray:
        return pd.MultiIndex.from_arrays([trial, values]).duplicated()

    advice = "twice in one trial. Give each trial of the design its own label, once for all conditions."
    offered.reject(repeats(item), advice)
    trials.reject(np.bincount(trial)[trial] < 2, "which offers one alternative. A choice needs two or more.")
    position = np.arange(len(table))
    if vocabulary.find(table, "position"):
        column = _filled(table, "position")
        position = table.numbers(column)
        column.reject(np.isnan(position), "which is not a number.")
        column.reject(repeats(position), advice)
    menus = np.split(np.lexsort((position, trial)), np.cumsum(np.bincount(trial))[:-1])

    if vocabulary.find(table, "problem"):
        column = _filled(table, "problem")
        problem, labels = column.labels()
        column.reject(repeats(0 * trial) & ~repeats(problem), "unlike earlier in the same trial.")
        problems = [labels[problem[rows[0]]] for rows in menus]
    else:
        numbers: dict[frozenset[int], int] = {}
        problems = [f"P{numbers.setdefault(frozenset(item[rows]), len(numbers) + 1)}" for rows in menus]
    columns = {column.name: _by_trial(column, trial) for column in table.columns}
    whole = _rows({name: cells for name, cells in columns.items() if cells is not None}, len(menus))
    each = zip(trial_names, problems, menus, whole, _styles(table, trial), strict=True)
    return [Trial(name, label, tuple(names[item[rows]]), *more) for name, label, rows, *more in each]


def _spread(text: np.ndarray, trial: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's value, which one of its rows is enough to give, and the rows that give another."""
    values = np.full(trial.max() + 1, "", object)
    values[trial[text != ""][::-1]] = text[text != ""][::-1]
    return values, (text != "") & (text != values[trial])


def _by_trial(column: Column, trial: np.ndarray) -> np.ndarray | None:
    values, differs = _spread(column.text, trial)
    return None if differs.any() else values


def _styles(table: Table, trial: np.ndarray) -> list[dict[str, str]]:
    """A column with a style's name but none of its values is the user's own."""
    found = {}
    for key in STYLES:
        column = table.find(key)
        if column is None or not any(is_style(key, text) for text in column.values[column.present]):
            continue
        named = np.full(len(column.values), "", object)
        for code in column.present:
            try:
                named[code] = column.values[code] and style_named(key, column.values[code])
            except ValueError as error:
                column.reject(column.codes == code, f"but it {error}.")
        found[key], differs = _spread(named[column.codes], trial)
        column.reject(differs, "unlike earlier in the same trial.")
    return [{key: x for key, x in row.items() if x} for row in _rows(found, trial.max() + 1)]


def _rows(columns: dict[str, np.ndarray], count: int) -> list[dict[str, str]]:
    return [{name: cells[row] for name, cells in columns.items()} for row in range(count)]


def _lotteries(
    given: Input, design: Table, names: np.ndarray, notes: list[str]
) -> dict[str, tuple[Branch, ...]]:
    source = describe_lookup(formats.read_table(given, "lotteries")[0], "lotteries")
    (whole_design,) = selection.conditions(design, [])
    found = lookup.lotteries(source, whole_design, names, notes)
    rows = np.stack([found.outcomes, found.p_low, found.p_high], axis=-1).tolist()
    lotteries = [tuple(Branch(*branch) for branch in row if branch[2] > 0) for row in rows]
    return {name: branches for name, branches in zip(names, lotteries, strict=True) if branches}
