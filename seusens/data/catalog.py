"""The alternatives that a choices table describes in its own columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from seusens.data import probabilities, spelling
from seusens.data.arrays import group
from seusens.data.column import Column
from seusens.data.limits import check_limit
from seusens.data.mapping import Offer, Term
from seusens.data.probabilities import Branches
from seusens.data.spelling import read_number, words
from seusens.data.table import Table
from seusens.errors import InputError
from seusens.phrases import counted, quoted


@dataclass(frozen=True, eq=False)
class Catalog:
    """A row per item. Items may repeat; `assemble` merges them into alternatives."""

    labels: np.ndarray  # "" where the file gives none
    features: np.ndarray | None = None
    feature_names: tuple[str, ...] = ()
    lotteries: Branches | None = None

    def take(self, rows: np.ndarray) -> "Catalog":
        features = None if self.features is None else self.features[rows]
        lotteries = self.lotteries and self.lotteries.take(rows)
        return Catalog(self.labels[rows], features, self.feature_names, lotteries)


@dataclass(frozen=True, eq=False)
class Trials:
    """What every layout is read into: the answered trials of all conditions."""

    table: Table  # a row per trial
    menus: np.ndarray  # (trials, slots) items of the catalog
    counts: np.ndarray
    ordered: np.ndarray
    catalog: Catalog
    unanswered: Table  # a row per trial without an answer
    notes: list[str] = field(default_factory=list)


def resolve(table: Table, term: Term) -> tuple[float | None, Column | None]:
    """A term as its factor, if it has one, and its column, if it has one."""
    if not isinstance(term, str):
        return float(term), None
    if term in table.names:
        return None, table[term]
    if not np.isnan(constant := read_number(term)):
        return constant, None
    scaled = re.fullmatch(r"\s*(?:([+-])|([^*]+)\*)\s*(.+)", term)
    if scaled and not np.isnan(factor := read_number(scaled[2] or scaled[1] + "1")):
        return factor, table[scaled[3]]
    return None, table[term]


def amounts(table: Table, terms: Sequence[Term], *, required: bool = False) -> np.ndarray:
    """A column of numbers for each term."""
    matrix = np.empty((len(table), len(terms)))
    for i, term in enumerate(terms):
        factor, column = resolve(table, term)
        matrix[:, i] = (1 if factor is None else factor) * (1 if column is None else table.numbers(column))
        if required and column is not None:
            column.reject(np.isnan(matrix[:, i]), "but it needs a number.")
    return matrix


def feature_values(table: Table, column: Column, *, strict: bool = True) -> np.ndarray:
    """Numbers, or 1 and 0 for a column of yes and no."""
    numbers = table.numbers(column, strict=False)
    if not np.isnan(numbers).any():
        return numbers
    yes, no = column.among(spelling.YES), column.among(spelling.NO)
    if (yes | no | column.among(spelling.NOT_AVAILABLE)).all():
        return np.where(yes | no, yes, np.nan)
    return table.numbers(column, strict=strict)


def read_lotteries(table: Table, offer: Offer, name: str, notes: list[str]) -> Branches:
    """The lottery of each row. `name` is the option's, or empty in a long table."""
    key = f"options.{name}." if name else ""
    whose = f"option {quoted(name)}" if name else "an alternative"
    lows, highs = offer.p_low or offer.probabilities, offer.p_high or offer.probabilities
    size = len(offer.outcomes)
    if not size:
        raise InputError(
            f"{table.name} gives probabilities for {whose}, but not their prizes. "
            f"List them in the same order, as in --map outcomes=0,5,10."
        )
    if len(lows) != len(highs) or len(lows) not in ((size,) if offer.p_low else (size, size - 1)):
        raise InputError(
            f"{table.name}: {whose} has {counted(size, 'outcome')} and {len(lows)} of their "
            f"probabilities. Give them as columns or numbers, as in --map {key}probabilities=0.5,0.5."
        )
    outcomes = amounts(table, offer.outcomes)
    for term, values in zip(offer.outcomes, outcomes.T, strict=True):
        factor, column = resolve(table, term)
        if factor is None and column and {"loss", "lose", "losses"} & set(words(column.name)):
            signed = ",".join(f"-{each}" if each is term else str(each) for each in offer.outcomes)
            column.reject(
                (values > 0) & ~(values < 0).any(),
                f"which may be an amount lost or received. If it is lost, give --map {key}outcomes={signed}; "
                f"if received, write + for the -.",
            )
    low, high = amounts(table, lows), amounts(table, highs)
    if len(lows) < size:
        low = high = probabilities.with_remainder(low) if lows else np.ones_like(outcomes)
    columns = [column for term in (*lows, *offer.outcomes) if (column := resolve(table, term)[1])]

    def place(row: int) -> str:
        cell = columns[0] if columns and columns[0].rows[row] >= 0 else table.columns[0]
        return f"{cell.cells.places[cell.rows[row]]}: {whose if name else 'the lottery'}"

    return probabilities.lotteries(outcomes, low, high, place, notes)


def read_items(
    table: Table, offer: Offer, name: str, feature_names: Sequence[str], notes: list[str]
) -> tuple[np.ndarray, Catalog]:
    """Each row's item, and the items. Rows that are written alike are parsed once."""
    terms = [*offer.outcomes, *offer.probabilities, *offer.p_low, *offer.p_high, *offer.features.values()]
    columns = [column for term in terms if (column := resolve(table, term)[1])]
    columns += [table[offer.alternative]] if offer.alternative else []
    written = (table.numbers(c) if c.cells.numeric else c.codes for c in columns)
    items, first = group(written, len(table))
    table = table.take(first)

    labels = np.full(len(table), name, object)
    if offer.alternative:
        labels = table[offer.alternative].text
        table[offer.alternative].reject(labels == "", "but it should name an alternative.")
    stated = offer.outcomes or offer.probabilities or offer.p_low
    lotteries = read_lotteries(table, offer, name, notes) if stated else None
    features = None
    if feature_names:
        check_limit("features", len(feature_names), table.name)
        features = np.zeros((len(table), len(feature_names)))
        for i, feature in enumerate(feature_names):
            factor, column = resolve(table, offer.features.get(feature, 0.0))
            features[:, i] = (1 if factor is None else factor) * (
                feature_values(table, column) if column else 1
            )
        blank = np.isnan(features)
        excused = blank.all(axis=1) & (lotteries is not None and lotteries.p_high.any(axis=1))
        for i in np.flatnonzero(blank.any(axis=0)).tolist():
            if column := resolve(table, offer.features[feature_names[i]])[1]:
                column.reject(blank[:, i] & ~excused, "but every alternative needs a value for each feature.")
    elif lotteries is not None and (empty := ~lotteries.p_high.any(axis=1)).any():
        table.fail(empty.argmax(), f"{f'option {quoted(name)}' if name else 'this row'} has no lottery.")
    return items, Catalog(labels, features, tuple(feature_names), lotteries)
