"""Which rows to keep (`where`) and how they divide into conditions (`by`)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seusens.data import spelling
from seusens.data.arrays import group
from seusens.data.column import Column
from seusens.data.limits import check_limit
from seusens.data.numbers import read_either
from seusens.data.spelling import NOT_AVAILABLE, label_keys
from seusens.data.table import Table
from seusens.errors import InputError
from seusens.phrases import listing, quoted

Where = Mapping[str, Any] | Sequence[str] | str


@dataclass(frozen=True)
class Filter:
    column: str
    values: tuple[str, ...]
    keep: bool

    def __str__(self) -> str:
        return f"{self.column}{'=' if self.keep else '!='}{','.join(self.values)}"


def filters(where: Where | None) -> list[Filter]:
    """From {"dp": [1, 2]} or from "dp=1,2" and "dp!=3". Values given for one column are alternatives."""
    values: dict[tuple[str, bool], list[str]] = {}
    if isinstance(where, Mapping):
        pairs = list(where.items())
    else:
        texts = [where] if isinstance(where, str) else list(where or [])
        if bad := [text for text in texts if "=" not in text]:
            raise InputError(f"--where takes COLUMN=VALUE or COLUMN!=VALUE, not {quoted(bad[0])}.")
        pairs = [(text.partition("=")[0], text.partition("=")[2].removeprefix("=")) for text in texts]
    for name, value in pairs:
        wanted = value if pd.api.types.is_list_like(value) else [value]
        values.setdefault((name.removesuffix("!").strip(), not name.endswith("!")), []).extend(
            map(str, wanted)
        )
    return [Filter(name, tuple(wanted), keep) for (name, keep), wanted in values.items()]


def value_keys(labels: Sequence[str] | np.ndarray, mark: str = ".") -> np.ndarray:
    """Like `label_keys`, and 0.30, 0.3 and 0,3 are one value, as are True and 1. $10 and €10 are two."""
    keys = label_keys(labels)
    for i, (key, label) in enumerate(zip(keys, labels, strict=True)):
        if key in ("true", "false", "wahr", "falsch", "vrai", "faux"):
            keys[i] = str(int(key in spelling.YES))
        elif not label.isdigit() and not np.isnan(number := as_number(label.strip(), mark)):
            keys[i] = f"{number + 0.0:.15g}{_currency(label)}"
    return keys


def as_number(label: str, mark: str = ".") -> float:
    if "/" in label or " " in label:  # a date or a phrase
        return np.nan
    return read_either(label, mark)


def _currency(label: str) -> str:
    return "".join(re.findall(spelling.CURRENCY, label.lower()))


def level_keys(table: Table, name: str) -> np.ndarray:
    """The value of each row of a `by` or `where` column, as it is compared."""
    column = table[name]
    return _keys(column, table.decimal_mark(column))[column.codes]


def _keys(column: Column, mark: str) -> np.ndarray:
    if column.cells.exact:
        return column.values
    keys = np.empty(len(column.values), object)
    labels = column.values[column.present]
    if len(set(re.findall(spelling.CURRENCY, " ".join(column.values).lower()))) == 1:  # so $10 is 10
        labels = np.array([x if np.isnan(as_number(x)) else x.strip("$€£¥₹") for x in labels], object)
    keys[column.present] = value_keys(labels, mark)
    return keys


def _matches(table: Table, each: Filter, strict: bool) -> np.ndarray:
    column = table[each.column]
    mark = table.decimal_mark(column)
    keys, written = _keys(column, mark), column.values[column.present]
    by_text = dict(zip(written, keys[column.present], strict=True))
    by_value: dict[str, set[str]] = {}
    for text, key in zip(written, value_keys(written, mark), strict=True):
        for spelled in {key, re.sub(spelling.CURRENCY, "", key)}:  # 10 finds $10
            by_value.setdefault(spelled, set()).add(by_text[text])

    def meant(value: str) -> set[str]:
        key = value_keys([value])[0]
        if value.strip() in by_text:
            return {by_text[value.strip()]}
        if (label := column.cells.value_labels.get(key)) in by_text:
            return {by_text[label]}
        return by_value.get(key, set())

    wanted: set[str] = set()
    for value in each.values:
        for part in [value] if meant(value) else value.split(","):
            if len(found := meant(part)) > 1 or (strict and not found):
                table.refuse(
                    f"{'several values could be' if found else 'no row has'} {quoted(part)} in "
                    f"{quoted(column.name)}, which holds {listing(column.labels()[1])}."
                )
            wanted |= found
    return np.array([key in wanted for key in keys])[column.codes] == each.keep


def kept_rows(table: Table, wanted: Sequence[Filter], *, strict: bool = True) -> np.ndarray:
    keep = np.ones(len(table), bool)
    for each in wanted:
        keep &= _matches(table, each, strict)
    if not keep.any():
        table.refuse(f"no row has {' and '.join(map(str, wanted))}.")
    return keep


def condition_index(table: Table, by: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's condition, and each condition's first row."""
    for name in by:
        check_limit("conditions", len(table[name].distinct), f"{table.name}, column {quoted(name)}")
    index, first = group((level_keys(table, name) for name in by), len(table))
    check_limit("conditions", len(first), table.name)
    return index, first


@dataclass(frozen=True, eq=False)
class Condition:
    label: str
    keys: dict[str, str]  # by `by` column
    covariates: dict[str, str | float]
    rows: np.ndarray


class Levels(NamedTuple):
    """A column's value in each of some rows."""

    keys: np.ndarray
    written: np.ndarray  # as first met
    values: list[str | float]  # numbers, if all are
    ranks: np.ndarray


def levels_of(table: Table, heads: Table, name: str) -> Levels:
    keys = level_keys(heads, name)
    level, earliest = group([keys], len(heads))
    written = heads[name].text[earliest[level]]
    mark = table.decimal_mark(table[name])
    numbers = np.array([as_number(text, mark) for text in written])
    # $10 and €20 are not points on one scale, nor are versions 3.1 and 3.10.
    comparable = len(set(map(_currency, written)) - {""}) < 2 and len(set(numbers)) == len(earliest)
    if comparable and not np.isnan(numbers).any():
        return Levels(keys, written, numbers.tolist(), numbers)
    return Levels(keys, written, written.tolist(), level)


def lacks_level(column: Column) -> np.ndarray:
    """`none` may be a treatment, but `n/a` among numbers is a gap."""
    others = set(column.distinct) - NOT_AVAILABLE
    numeric = bool(others) and not any(np.isnan(as_number(key)) for key in others)
    return column.among(NOT_AVAILABLE - {"none"} if numeric else {""})


def conditions(table: Table, by: Sequence[str]) -> list[Condition]:
    """Each column's values are in numeric order where all are numbers, else as first met."""
    index, first = condition_index(table, by)
    heads = table.take(first)
    levels = {name: levels_of(table, heads, name) for name in by}
    ranks = [np.zeros(len(first)), *(each.ranks for each in levels.values())]
    rows = np.split(np.argsort(index, kind="stable"), np.cumsum(np.bincount(index))[:-1])
    return [
        Condition(
            ", ".join(each.written[i] for each in levels.values()) if by else "all",
            {name: each.keys[i] for name, each in levels.items()},
            {name: each.values[i] for name, each in levels.items()},
            rows[i],
        )
        for i in np.lexsort(ranks[::-1])[: len(first)]
    ]
