"""Which rows to keep (`where`) and how they divide into conditions (`by`)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from seusens.data import spelling
from seusens.data.arrays import group
from seusens.data.column import Column
from seusens.data.limits import check_limit
from seusens.data.spelling import label_keys, read_number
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
        wanted = value if isinstance(value, list | tuple | set | range | np.ndarray) else [value]
        values.setdefault((name.removesuffix("!").strip(), not name.endswith("!")), []).extend(
            map(str, wanted)
        )
    return [Filter(name, tuple(wanted), keep) for (name, keep), wanted in values.items()]


def value_keys(labels: Sequence[str] | np.ndarray) -> np.ndarray:
    """Like `label_keys`, and 0.30, 0.3 and 0,3 are one value, as are True and 1."""
    keys = label_keys(labels)
    for i, key in enumerate(keys):
        if key in ("true", "false", "wahr", "falsch", "vrai", "faux"):
            keys[i] = str(int(key in spelling.YES))
        elif not key.isdigit() and not np.isnan(number := as_number(key)):
            keys[i] = f"{number:.15g}"
    return keys


def as_number(label: str) -> float:
    if "/" in label or " " in label:  # a date or a phrase
        return np.nan
    number = read_number(label)
    return read_number(label, ",") if np.isnan(number) else number


def _matches(table: Table, each: Filter, strict: bool) -> np.ndarray:
    column = table[each.column]
    keys = value_keys(column.values)
    present = set(keys)
    wanted = set()
    for value in each.values:
        parts = [value] if value_keys([value])[0] in present else value.split(",")
        for part, key in zip(parts, value_keys(parts), strict=True):
            if strict and key not in present:
                raise InputError(
                    f"{table.name}: no row has {quoted(part)} in {quoted(column.name)}, which holds "
                    f"{listing(column.labels()[1])}."
                )
            wanted.add(key)
    return np.array([key in wanted for key in keys])[column.codes] == each.keep


def select(table: Table, wanted: Sequence[Filter], *, strict: bool = True) -> Table:
    if not wanted:
        return table
    keep = np.logical_and.reduce([_matches(table, each, strict) for each in wanted])
    if not keep.any():
        raise InputError(f"{table.name}: no row has {' and '.join(map(str, wanted))}.")
    return table.take(keep)


def level_keys(column: Column) -> np.ndarray:
    """The value of each row of a `by` column, as it is compared."""
    used = np.unique(column.codes)
    keys = np.empty(len(column.values), object)
    keys[used] = value_keys(column.values[used])
    return keys[column.codes]


def condition_index(table: Table, by: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's condition, and each condition's first row."""
    for name in by:
        check_limit("conditions", len(table[name].distinct), f"{table.name}, column {quoted(name)}")
    index, first = group((level_keys(table[name]) for name in by), len(table))
    check_limit("conditions", len(first), table.name)
    return index, first


@dataclass(frozen=True, eq=False)
class Condition:
    label: str
    keys: dict[str, str]  # by `by` column
    covariates: dict[str, str | float]
    rows: np.ndarray


def conditions(table: Table, by: Sequence[str]) -> list[Condition]:
    """Each column's values are in numeric order where all are numbers, else as first met."""
    index, first = condition_index(table, by)
    heads = table.take(first)
    keys, written, values, ranks = {}, {}, {}, [np.zeros(len(first))]
    for name in by:
        keys[name] = level_keys(heads[name])
        level, earliest = group([keys[name]], len(first))
        written[name] = heads[name].text[earliest[level]]
        numbers = np.array([as_number(text) for text in written[name]])
        numeric = not np.isnan(numbers).any()
        values[name] = (numbers if numeric else written[name]).tolist()
        ranks.append(numbers if numeric else level)
    rows = np.split(np.argsort(index, kind="stable"), np.cumsum(np.bincount(index))[:-1])
    return [
        Condition(
            ", ".join(written[name][i] for name in by) if by else "all",
            {name: keys[name][i] for name in by},
            {name: values[name][i] for name in by},
            rows[i],
        )
        for i in np.lexsort(ranks[::-1])[: len(first)]
    ]
