"""Which of a formula's columns make conditions, and which describe the subjects."""

import numpy as np
import pandas as pd

from seusens.data.arrays import group
from seusens.data.inputs import Reading
from seusens.data.selection import as_number, lacks_level, level_keys, levels_of
from seusens.data.table import Table
from seusens.errors import InputError
from seusens.phrases import quoted

MOST_ARMS = 5  # a column with more values is a measurement, such as age


def separate_covariates(reading: Reading, trials: Table) -> pd.DataFrame | None:
    """Take out of `reading.by` those of the formula's columns that describe subjects: a row for each."""
    if (formula := reading.formula) is None:
        return None
    columns = [name for name in reading.by if name in {trials[each].name for each in formula.columns}]
    subject, labels = np.zeros(len(trials), int), np.array(["all"], object)
    if reading.mapping.subject:
        subject, labels = trials[reading.mapping.subject].labels()
    first = np.unique(subject, return_index=True)[1]
    for name in columns:
        trials[name].reject(lacks_level(trials[name]), "but every answered trial needs a value there.")
    constant = [
        name
        for name in columns
        if len(group([subject, level_keys(trials, name)], len(trials))[1]) == len(first) > 1
    ]
    values = {name: levels_of(trials, trials.take(first), name).values for name in constant}
    if len(columns) == len(reading.by):
        values = {name: values[name] for name in values if name not in _arms(reading, values)}
    elif varying := [name for name in columns if name not in constant]:
        raise InputError(
            f"--formula uses {quoted(varying[0])}, which is not one value for each subject, so --by must "
            "name it too."
        )
    for name, own in values.items():
        if isinstance(own[0], str):
            _reject_stray_words(trials, name)
    reading.by, reading.covariates = [name for name in reading.by if name not in values], list(values)
    return pd.DataFrame(values, index=labels[subject[first]]) if values else None


def _arms(reading: Reading, constant: dict[str, list[str | float]]) -> list[str]:
    """The columns that make conditions although each subject has one value, where --by names none."""
    few = [name for name, values in constant.items() if len(set(values)) <= MOST_ARMS]
    groups = [name for name, values in constant.items() if name in few or isinstance(values[0], str)]
    if reading.formula and reading.formula.crosses_groups and len(groups) == len(constant):
        return groups
    return few[:1] if len(constant) == len(reading.by) else []


def _reject_stray_words(trials: Table, name: str) -> None:
    """One mistyped age would otherwise make a category of every age."""
    column = trials[name]
    words = np.isnan([as_number(text, trials.decimal_mark(column)) for text in column.values])
    if 0 < words[column.present].mean() < 0.5:
        column.reject(words[column.codes], "but the other subjects have numbers there.")
