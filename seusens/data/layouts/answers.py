"""What the layouts share in reading answers: refusals, counts and shares."""

from dataclasses import replace

import numpy as np

from seusens.data import spelling
from seusens.data.account import Tally
from seusens.data.column import Column
from seusens.data.mapping import Mapping
from seusens.data.table import Table
from seusens.data.terms import amounts, columns_of
from seusens.errors import InputError
from seusens.phrases import counted

_SHARE_SLACK = 0.021  # shares rounded to two decimals


def no_answer(mapping: Mapping) -> frozenset[str]:
    return spelling.NO_ANSWER | set(spelling.label_keys(mapping.missing))


def reject_unmatched(choice: Column, unmatched: np.ndarray, mapping: Mapping, expected: str) -> None:
    """An answer that picks nothing is an error, unless it is a known way to write a refusal."""
    if "*" not in mapping.missing:
        choice.reject(
            unmatched & ~choice.among(no_answer(mapping)),
            f"which is not {expected}. If it means no answer, give --map missing=VALUE, "
            f"or --map 'missing=*' for every such value.",
        )


def totals(table: Table, mapping: Mapping) -> np.ndarray:
    if mapping.total is None:
        raise InputError(
            f"{table.name} gives shares of choices, or counts for only some options, and needs the number of "
            f"answers behind them: --map total=COLUMN, a number, or a multiple such as 5*n. If they are a "
            "model's own choice probabilities, give --map total=none."
        )
    if mapping.gives_probabilities:
        return np.ones(len(table))
    total = amounts(table, [mapping.total])[:, 0]
    for column in columns_of(table, [mapping.total]):
        column.reject(np.isnan(total) & column.among(spelling.NOT_AVAILABLE), "but it needs a number.")
    return total


def tallies(
    table: Table,
    given: np.ndarray,
    offered: np.ndarray,
    rest: np.ndarray | None,
    mapping: Mapping,
    shares: bool,
    notes: list[str],
) -> np.ndarray:
    """Counts (trials, slots) from counts or shares. The slot that `rest` marks takes what is left."""
    if (negative := (given < 0).any(axis=1)).any():
        table.fail(negative.argmax(), "a count or share of choices is negative.")
    if mapping.gives_probabilities and not shares:
        raise InputError(
            f"{table.name}: counts need a real total. For choice probabilities, use the key share."
        )
    answered = ~np.isnan(given).all(axis=1)
    partial = answered & (np.isnan(given) & offered & (True if rest is None else ~rest)).any(axis=1)
    given = np.nan_to_num(given)
    sums = given.sum(axis=1)
    total = totals(table, mapping) if shares or rest is not None else sums
    if (odd := (total < 0) | (np.abs(total - total.round()) > 1e-6)).any():
        table.fail(
            odd.argmax(),
            f"{total[odd][0]:g} is not a whole number of answers. For shares, use the keys share and total.",
        )
    whole = np.ones(len(sums)) if shares else total
    slack = _SHARE_SLACK * shares + 1e-9
    if partial.any() and mapping.empty_count != "zero":
        # An empty cell is surely 0 only where the others already make up the whole.
        if shares or mapping.total is not None:
            partial &= sums < (whole if shares else totals(table, mapping)) - slack
        if partial.any() and mapping.empty_count is None:
            table.fail(
                partial.argmax(),
                f"one option's {'share' if shares else 'count'} is empty. If that means 0, give "
                "--map empty_count=zero. To set such rows aside, give --map empty_count=missing.",
            )
        given[partial], sums[partial], answered[partial] = 0, 0, False
    short = (sums < whole - slack) & (sums > 0) & (rest is None)
    if mapping.gives_probabilities and short.any():
        notes.append(
            f"The choice probabilities of {counted(short.sum(), 'trial')} sum to less than 1, and were "
            f"rescaled (first: {table.place(short.argmax())})."
        )
        short[:] = False
    if (bad := (sums > whole + slack) | short).any():
        row = bad.argmax()
        table.fail(row, f"the {'shares' if shares else 'counts'} sum to {sums[row]:g} out of {whole[row]:g}.")
    if rest is not None:
        given = given + rest * (np.maximum(whole - sums, 0) * answered)[:, None]
    sums = given.sum(axis=1)
    return given * np.divide(total, sums, out=np.zeros(len(sums)), where=sums > 0)[:, None]


def first_slot(offered: np.ndarray) -> np.ndarray:
    """Stand-in answers for a design: the first alternative of each menu."""
    return (offered & (offered.cumsum(axis=1) == 1)).astype(float)


def real_choices(table: Table, offered: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The answered trials that had something to choose between, where availability varies."""
    if (absent := ((counts > 0) & ~offered).any(axis=1)).any():
        table.fail(absent.argmax(), "the chosen alternative is marked as not available.")
    return counts.any(axis=1) & (offered.sum(axis=1) > 1)


def tally_of(table: Table, answered: np.ndarray, kept: np.ndarray) -> Tally:
    """What became of the table's rows. Each mask has an entry for each row."""
    tally = table.tally.skipping((answered & ~kept).sum(), "with one available alternative")
    return replace(tally, answered=int(kept.sum()), missing=int((~answered).sum()))
