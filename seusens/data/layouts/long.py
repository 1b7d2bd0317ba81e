"""Tables with a row for each alternative offered."""

from collections.abc import Sequence

import numpy as np

from seusens.data import spelling
from seusens.data.arrays import any_in_row, group, pack, rank_within, spread
from seusens.data.catalog import Trials, read_items
from seusens.data.choice_set import EMPTY
from seusens.data.layouts import answers, offers
from seusens.data.limits import check_limit
from seusens.data.mapping import Mapping
from seusens.data.selection import condition_index
from seusens.data.table import Table
from seusens.data.terms import amounts
from seusens.errors import InputError
from seusens.phrases import quoted


def trial_index(table: Table, mapping: Mapping, by: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's trial, and each trial's first row."""
    if not mapping.trial and not mapping.problem:
        raise InputError(f"{table.name}: no column says which rows form one trial. Give --map trial=COLUMN.")
    names = [*mapping.trial, *filter(None, (mapping.subject, mapping.problem))]
    conditions = condition_index(table, by)[0]
    for name in mapping.trial or names[-1:]:
        table[name].reject(table[name].among({""}), "but every row must belong to a trial.")
    return group([table.files, conditions, *(table[name].identity for name in names)], len(table))


def read_long(table: Table, mapping: Mapping, by: Sequence[str]) -> Trials:
    trial, first = trial_index(table, mapping, by)
    width = int(np.bincount(trial).max())
    check_limit("alternatives in one menu", width, table.name)
    check_limit("cells", width * len(first), table.name)

    position = np.full(len(table), np.nan)
    if mapping.position:
        position = offers.positions(table, mapping.position)
    ordered = np.bincount(trial, np.isnan(position)) == 0
    rows = spread(np.arange(len(table)), trial, rank_within(trial, np.where(ordered[trial], position, 0)), -1)
    offered = rows >= 0
    trials, notes = table.take(first), ["One row for each alternative offered."]
    available = offered & offers.availability(table, mapping)[rows] if mapping.available else offered
    counts = _counts(table, trials, mapping, rows, available, trial, notes)
    answered = any_in_row(counts)
    _reject_repeats(table, mapping, trial, position, answered[trial])
    _reject_torn(table, mapping, by, trial, answered)
    # An unanswered trial may be written as one row that offers nothing.
    if (single := offered.sum(axis=1) == 1).any() and (
        single := single & (answered | _offers_something(trials, mapping))
    ).any():
        trials.fail(single.argmax(), "this trial offers one alternative, and a choice needs two or more.")
    keep = answers.real_choices(trials, available, counts)

    offered, rows = available[keep], rows[keep]
    items, catalog = read_items(table.take(rows[offered]), mapping, "", list(mapping.features), notes)
    menus = np.full(rows.shape, EMPTY)
    menus[offered] = items
    menus, kept, rows = pack(offered, menus, counts[keep], rows)
    ordered = ordered if mapping.ordered is None else np.full(len(first), mapping.ordered)
    tally = answers.tally_of(table, answered[trial], keep[trial])
    unanswered = trials.take(~answered)
    return Trials(trials.take(keep), menus, kept, ordered[keep], catalog, unanswered, rows, tally, notes)


def _offers_something(table: Table, mapping: Mapping) -> np.ndarray:
    if mapping.alternative:
        return ~table[mapping.alternative].among(answers.no_answer(mapping))
    return offers.is_described(table, mapping)


def _counts(
    table: Table,
    trials: Table,
    mapping: Mapping,
    rows: np.ndarray,
    available: np.ndarray,
    trial: np.ndarray,
    notes: list[str],
) -> np.ndarray:
    tally = mapping.count if mapping.share is None else mapping.share
    if tally is not None:
        given = np.where(rows >= 0, amounts(table, [tally])[rows, 0], np.nan)
        return answers.tallies(trials, given, available, None, mapping, mapping.share is not None, notes)
    if not mapping.chosen:
        return answers.first_slot(rows >= 0)
    column, refusals = table[mapping.chosen], answers.no_answer(mapping)
    if mapping.alternative and mapping.choice_is == "label":
        offered = table[mapping.alternative]
        chosen = column.keys == offered.keys
        unmatched = (np.bincount(trial, chosen) == 0)[trial]
        answers.reject_unmatched(column, unmatched, mapping, "an alternative of this trial")
    else:
        chosen = column.flags(refusals)
    taken = np.flatnonzero(chosen)
    if (again := rank_within(trial[taken]) > 0).any():
        row = taken[again.argmax()]
        table.fail(row, f"a second alternative is chosen in one trial.{_hint(table, trial, taken, row)}")
    if mapping.choice_is != "label" and (blank := column.among(refusals - spelling.NO)).any():
        # Where a trial says no in some rows, a row that says nothing may belong to an unanswered trial.
        says_no = np.bincount(trial, column.among(spelling.NO)) > 0
        answered = np.bincount(trial, chosen) > 0
        if (odd := blank[rows] & available & (says_no & answered)[:, None]).any():
            row = rows[odd][0]
            hint = _hint(table, trial, np.append(taken, row), row)
            column.reject(
                np.arange(len(table)) == row, f"where the other rows of its trial say yes or no.{hint}"
            )
    return (chosen[rows] & (rows >= 0)).astype(float)


def _reject_repeats(
    table: Table, mapping: Mapping, trial: np.ndarray, position: np.ndarray, answered: np.ndarray
) -> None:
    placed = ~np.isnan(position)
    keys: Sequence[tuple[str | None, np.ndarray]] = (
        (mapping.position, placed),
        (mapping.alternative, ~placed),
    )
    for name, applies in keys:
        if name and len(rows := np.flatnonzero(applies & answered)):
            groups, first = group([trial[rows], table[name].identity[rows]], len(rows))
            if len(first) < len(rows):
                row = rows[(first[groups] != np.arange(len(rows))).argmax()]
                alike = np.flatnonzero(table[name].identity == table[name].identity[row])
                table.fail(
                    row,
                    f"{quoted(name)} is {quoted(table[name].text[row])} twice in one trial."
                    + _hint(table, trial, alike, row),
                )


def _reject_torn(
    table: Table, mapping: Mapping, by: Sequence[str], trial: np.ndarray, answered: np.ndarray
) -> None:
    """A blank or mistyped subject, problem or condition parts a row from its trial, and shrinks the menu."""
    if not mapping.trial:
        return
    number = group([table.files, *(table[name].identity for name in mapping.trial)], len(table))[0]
    before = np.flatnonzero((number[1:] == number[:-1]) & (trial[1:] != trial[:-1]))
    rows, beside = np.append(before, before + 1), np.append(before + 1, before)
    if not len(rows):
        return
    real = answered[trial] | _offers_something(table, mapping)
    alone = (np.bincount(trial) == 1)[trial]
    for name in (*by, *filter(None, (mapping.subject, mapping.problem))):
        column = table[name]
        stray = real & (alone | (column.among({""}) & ~answered[trial]))
        # Its trial lacks the answer that it has, or has the answer that it lacks.
        parted = (column.identity[rows] != column.identity[beside]) & (
            answered[trial[rows]] != answered[trial[beside]]
        )
        torn = np.zeros(len(table), bool)
        torn[rows[parted]] = True
        column.reject(
            torn & stray,
            "unlike the row beside it in the same trial. Every row of a trial needs the same value there.",
        )


def _hint(table: Table, trial: np.ndarray, clashing: np.ndarray, row: int) -> str:
    """Name a column that would tell apart trials that share a number."""
    members = np.flatnonzero(trial == trial[row])
    clashing = np.intersect1d(clashing, members)
    for column in table.columns:
        sizes = np.unique(column.codes[members], return_counts=True)[1]
        if len(sizes) == len(clashing) == len(set(column.codes[clashing])) and sizes.min() > 1:
            return (
                f" If {quoted(column.name)} tells trials apart, give it to --by or --where, "
                f"or name it with --map subject=COLUMN or --map trial=COLUMN,COLUMN."
            )
    return ""
