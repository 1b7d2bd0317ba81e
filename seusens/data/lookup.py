"""The features and lotteries tables, in which alternatives are looked up by label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from seusens.data import probabilities, spelling, vocabulary
from seusens.data.arrays import group, rank_within, spread
from seusens.data.catalog import feature_values, read_lotteries
from seusens.data.column import Column
from seusens.data.limits import check_limit
from seusens.data.mapping import Offer
from seusens.data.probabilities import Branches
from seusens.data.selection import Condition, Filter, level_keys, select
from seusens.data.spelling import label_keys
from seusens.data.table import Table
from seusens.errors import InputError
from seusens.phrases import listing, quoted


@dataclass(frozen=True, eq=False)
class Lookup:
    table: Table
    label: str  # the column of alternatives
    by: tuple[str, ...]  # the `by` columns that this table has too
    data: tuple[str, ...]  # the other columns

    @classmethod
    def of(cls, table: Table, label: str | None, by: Sequence[str], wanted: Sequence[Filter]) -> "Lookup":
        wanted = [each for each in wanted if table.find(each.column)]
        table = select(table, wanted, strict=False)
        shared = tuple(name for name in by if table.find(name))
        keys = [table[name] for name in (*shared, *(each.column for each in wanted))]
        label = label if label and table.find(label) else vocabulary.find(table, "label")
        if label is None:
            raise InputError(
                f"{table.name} needs a column named 'alternative'. It has {listing(table.names)}."
            )
        others = (c.name for c in table.columns if c is not table[label] and c not in keys)
        return cls(table, label, shared, tuple(name for name in others if not vocabulary.is_index(name)))

    def rows(self, condition: Condition, labels: np.ndarray) -> tuple[Table, np.ndarray]:
        """The rows that describe these alternatives in this condition, and which each describes."""
        column = self.table[self.label]
        owner = pd.Index(label_keys(labels), dtype=object).get_indexer(pd.Index(column.cells.keys))[
            column.codes
        ]
        keep = owner >= 0
        for name in self.by:
            keep &= level_keys(self.table[name]) == condition.keys[name]
        return self.table.take(keep), owner[keep]

    def reject_repeats(self, table: Table, keys: list[np.ndarray]) -> None:
        groups, first = group(keys, len(table))
        table[self.label].reject(
            first[groups] != np.arange(len(table)),
            "which an earlier row describes too. If they differ by condition, name that column with --by.",
        )


def feature_columns(lookup: Lookup, notes: list[str]) -> tuple[str, ...]:
    """Every column that holds numbers. One that is mostly text is a description."""
    table = lookup.table
    check_limit("features", len(lookup.data), table.name)

    def numeric(column: Column) -> bool:
        numbers = ~np.isnan(feature_values(table, column, strict=False))
        return bool(
            numbers.all() or 2 * numbers.sum() >= max((~column.among(spelling.NOT_AVAILABLE)).sum(), 1)
        )

    names = tuple(name for name in lookup.data if numeric(table[name]))
    if not names:
        raise InputError(f"{table.name} has no column of numbers to use as a feature.")
    if ignored := [name for name in lookup.data if name not in names]:
        notes.append(f"{table.name}: not used as features, for they hold no numbers: {listing(ignored)}.")
    return names


def features(lookup: Lookup, names: Sequence[str], condition: Condition, labels: np.ndarray) -> np.ndarray:
    """A row per label, of NaN where the table has none."""
    table, owner = lookup.rows(condition, labels)
    values = np.column_stack([feature_values(table, table[name]) for name in names])
    distinct = group([owner, *values.T], len(table))[1]
    lookup.reject_repeats(table.take(distinct), [owner[distinct]])
    blank = np.isnan(values)
    for i in np.flatnonzero(blank.any(axis=0)).tolist():
        table[names[i]].reject(blank[:, i] & ~blank.all(axis=1), "but an alternative needs every feature.")
    matrix = np.full((len(labels), len(names)), np.nan)
    matrix[owner] = values
    return matrix


def lotteries(lookup: Lookup, condition: Condition, labels: np.ndarray, notes: list[str]) -> Branches:
    """A row per label, of no probability where the table has none."""
    table, owner = lookup.rows(condition, labels)
    index, first = group([owner], len(table))
    outcome, p, low, high = (vocabulary.find(table, role) for role in ("outcome", "p", "p_low", "p_high"))
    if not len(table):
        found = Branches(*np.zeros((3, 0, 1)))
    elif outcome and (p or (low and high)):
        exact = table.numbers(table[p]) if p else np.full(len(table), np.nan)
        bounds = [table.numbers(table[name]) if low and high and name else exact for name in (low, high)]
        bounds = [np.where(np.isnan(bound), exact, bound) for bound in bounds]
        table[p or low or ""].reject(np.isnan(np.fmax(*bounds)), "but each outcome needs a probability.")
        slots = rank_within(index)
        check_limit("outcomes in one lottery", slots.max() + 1, table.name)
        outcomes, lows, highs = (
            spread(v, index, slots, np.nan) for v in (table.numbers(table[outcome]), *bounds)
        )

        def place(row: int) -> str:
            return f"{table.place(first[row])}: the lottery {quoted(labels[owner[first[row]]])}"

        found = probabilities.lotteries(outcomes, lows, highs, place, notes)
    else:
        offer = Offer()
        vocabulary.fill_lottery(offer, {spelling.words(name): name for name in lookup.data})
        if not (offer.outcomes and (offer.probabilities or offer.p_low)):
            raise InputError(
                f"{table.name} needs the columns 'outcome' and 'p', or 'outcome', 'p_low' and 'p_high'. "
                f"It has {listing(table.names)}."
            )
        lookup.reject_repeats(table, [owner])
        found = read_lotteries(table, offer, "", notes)
    rows = np.full(len(labels), -1)
    rows[owner[first]] = np.arange(len(first))
    return found.take(rows)
