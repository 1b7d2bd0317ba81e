"""Price lists to a row per answer, and choices joined to their design table."""

import re
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from seusens.data import spelling, vocabulary
from seusens.data.arrays import group
from seusens.data.column import Cells, Column
from seusens.data.limits import check_limit
from seusens.data.mapping import Mapping
from seusens.data.spelling import label_keys, name_key
from seusens.data.table import Table
from seusens.data.vocabulary import ROW
from seusens.errors import InputError
from seusens.phrases import listing, quoted


def one_answer_a_row(table: Table, mapping: Mapping, design: Table | None) -> Table:
    """Where a row holds many answers, give each its own row. The first of their columns then holds them."""
    if not mapping.choice and design and not _shared(table, design):
        mapping.choice = _answer_columns(table, design)
    mapping.choice = [name for pattern in mapping.choice for name in _expand(table, pattern)]
    if len(mapping.choice) < 2:
        return table
    columns = [table[name] for name in mapping.choice]
    size = len(table) * len(columns)
    check_limit("rows", size, table.name)
    rows, item = np.divmod(np.arange(size), len(columns))
    offsets = np.cumsum([0, *(len(column.values) for column in columns)])
    codes = np.column_stack([column.codes for column in columns]) + offsets[:-1]
    melted = replace(table, columns=tuple(c for c in table.columns if c not in columns[1:])).take(rows)
    melted = melted.with_column(ROW, np.arange(1, len(table) + 1).astype(str), rows)
    melted = melted.with_column(columns[0].name, np.concatenate([c.values for c in columns]), codes.ravel())
    if design is None:
        return melted
    key, labels = _design_key(mapping, design)
    mapping.on = [key, *(name for name in mapping.on or _shared(table, design) if name != key)]
    return melted.with_column(key, labels, item)


def _expand(table: Table, pattern: str) -> list[str]:
    matches = [name for name in table.names if fnmatchcase(name.casefold(), pattern.casefold())]
    return matches if "*" in pattern and matches else [pattern]


def _shared(table: Table, design: Table) -> list[str]:
    keys = {name_key(name) for name in table.names if not vocabulary.is_index(name)}
    return [name for name in design.names if name_key(name) in keys]


def _answer_columns(table: Table, design: Table) -> list[str]:
    """The columns that the design's rows name, or the one numbered series that is as long as the design."""
    for column in design.columns:
        listed = set(column.distinct)
        named = [
            name for name, key in zip(table.names, label_keys(table.names), strict=True) if key in listed
        ]
        if len(named) > 1:
            return named
    series: dict[str, list[str]] = {}
    for name in table.names:
        if len(re.findall(r"\d+", name)) == 1:
            series.setdefault(name_key(re.sub(r"\d+", "", name)), []).append(name)
    fitting = [names for names in series.values() if len(names) == len(design)]
    return fitting[0] if len(fitting) == 1 else []


def _design_key(mapping: Mapping, design: Table) -> tuple[str, list[str]]:
    """The design's column that lists the answer columns, by name or by number, and how it lists them."""
    numbers = [(re.findall(r"\d+", name) or [name])[-1] for name in mapping.choice]
    columns = [design[name] for name in mapping.on[:1]] or design.columns
    for labels in (mapping.choice, numbers):
        keys = set(label_keys(labels))
        fitting = [c for c in columns if len(keys) == len(labels) and keys <= set(c.distinct)]
        if len({tuple(column.keys) for column in fitting}) == 1:
            return fitting[0].name, labels
    raise InputError(
        f"{design.name} needs one column that lists the answer columns {listing(mapping.choice, 3)}, by name "
        f"or by number. If several do, give --map on=COLUMN."
    )


def join(table: Table, design: Table, mapping: Mapping, notes: list[str]) -> Table:
    """Add to each row the columns of the design's row that has the same values in `on`."""
    mapping.on = mapping.on or _shared(table, design)
    if not mapping.on:
        raise InputError(
            f"{table.name} and {design.name} have no column in common. Pair two with --map on=MINE=THEIRS, "
            f"or, if each row holds many answers, name their columns, as in --map 'choice=q*'."
        )
    pairs = [(table[on.partition("=")[0]], design[on.rpartition("=")[2]]) for on in mapping.on]
    index = group((_common_codes(theirs, mine) for mine, theirs in pairs), len(design) + len(table))[0]
    known, wanted = index[: len(design)], index[len(design) :]
    if (again := pd.Index(known).duplicated()).any():
        design.fail(
            again.argmax(),
            f"an earlier row has the same {listing(theirs.name for _, theirs in pairs)}. "
            f"Name the columns that identify a row with --map on=COLUMN,COLUMN.",
        )
    rows = np.where(wanted < len(design), wanted, -1)
    blank = np.logical_or.reduce([mine.among(spelling.NOT_AVAILABLE) for mine, _ in pairs])
    if (lost := (rows < 0) & ~blank).any():
        values = " and ".join(f"{mine.name} {quoted(mine.text[lost.argmax()])}" for mine, _ in pairs)
        table.fail(lost.argmax(), f"{design.name} has no row with {values}.")
    notes.append(f"Joined to {design.name} on {listing(mapping.on)}.")
    shared = _shared(table, design)
    return replace(
        table, columns=(*table.columns, *(c for c in design.take(rows).columns if c.name not in shared))
    )


def _common_codes(*columns: Column) -> np.ndarray:
    """The columns end to end, as codes that are equal where their labels are."""
    cells: list[Cells] = [column.cells for column in columns]
    codes = pd.factorize(np.concatenate([each.keys for each in cells]))[0]
    return np.concatenate([codes[columns[0].codes], codes[len(cells[0].keys) + columns[1].codes]])
