"""Completing a mapping from a table's names and values. What is not certain is left for the user."""

from dataclasses import dataclass

import numpy as np

from seusens.data import spelling
from seusens.data.arrays import group
from seusens.data.detect import menus, options, vocabulary
from seusens.data.detect.codes import as_labelled
from seusens.data.detect.vocabulary import find
from seusens.data.layouts import answers
from seusens.data.layouts.long import trial_index
from seusens.data.layouts.unfold import FILE_ROW
from seusens.data.mapping import NO_TOTAL, Mapping
from seusens.data.spelling import name_key, words
from seusens.data.table import Table
from seusens.data.terms import columns_of
from seusens.errors import InputError
from seusens.phrases import listing


@dataclass(frozen=True)
class Known:
    """What the user said outside the mapping."""

    own: list[str]  # the columns of the choices file, before any join
    by: list[str]
    features: list[str]
    tables: bool  # whether features or lotteries come from a table of their own
    require_answers: bool
    ignored: list[str]


def complete(mapping: Mapping, table: Table, known: Known) -> None:
    """Fill in the keys that the user left out. A key given as "" stays unused."""
    unnumbered, mapping.trial = mapping.trial == [""], [name for name in mapping.trial if name]
    named = [*known.by, *filter(None, (mapping.subject, mapping.problem, mapping.position)), *mapping.trial]
    taken = {table[name].name for name in named} | {*known.ignored}
    # Neither our own columns nor those known only by number have names to go by.
    free = [c.name for c in table.columns if c.name not in taken and c.number and c.name != f"#{c.number}"]
    if mapping.subject is None:
        mapping.subject = find(table, "subject", among=[name for name in free if name in known.own])
    if mapping.problem is None:
        mapping.problem = find(table, "problem", among=free)
    free = [name for name in free if name not in (mapping.subject, mapping.problem, *mapping.choice[:1])]

    long = mapping.chosen or mapping.alternative or mapping.count or mapping.share
    if not (
        mapping.options or mapping.menu or long or _has_row_per_alternative(mapping, table, free, known.by)
    ):
        mapping.menu = menus.menu_column(table, free) if mapping.menu is None else ""
        if not mapping.menu:
            options.name_options(mapping, table, free, known.features)
    elif mapping.options:
        options.name_options(mapping, table, free, known.features)

    if mapping.options:
        options.describe_options(mapping, table, free, known.features, known.tables)
        answered = mapping.choice or any(o.count or o.share for o in mapping.options.values())
    elif mapping.menu:
        if known.features:
            raise InputError(f"{table.name} lists its menus, so --features must be a table of alternatives.")
        mapping.choice = mapping.choice or menus.answer_column(table, mapping, free)
        menus.settle_reading(table, mapping)
        answered = bool(mapping.choice)
    else:
        _complete_long(mapping, table, free, known)
        answered = bool(mapping.chosen or mapping.count or mapping.share)
    if (mapping.options or mapping.menu) and not mapping.trial and not unnumbered:
        mapping.trial = _trial_numbers(mapping, table, free)
    if mapping.subject is None:
        mapping.subject = _id_as_subject(mapping, table, [name for name in free if name in known.own])
    if not answered and known.require_answers:
        key = "choice" if mapping.options or mapping.menu else "chosen"
        raise InputError(
            f"{table.name}: no column is known to hold the answers. Name it {key!r}, or give "
            f"--map {key}=COLUMN. It has {listing(table.names, 40)}."
        )
    if not known.require_answers:
        _forget_empty_answers(mapping, table)
    for name in filter(None, (mapping.chosen, *mapping.choice[:1])):
        mapping.missing = as_labelled(mapping.missing, table[name])
    if not mapping.options and not mapping.menu:
        _check_long(mapping, table, known.by)


def _trial_numbers(mapping: Mapping, table: Table, free: list[str]) -> list[str]:
    """A row is a trial here, so its number only shows rows that were pasted twice."""
    order = np.argsort(table[mapping.subject].identity, kind="stable") if mapping.subject else slice(None)

    def numbers_trials(name: str) -> bool:
        """A `case` or a `task` that stays the same from row to row is a subject or a condition."""
        if table.names.count(name) > 1 or len(table[name].present) <= 2:
            return False
        return "trial" in words(name) or bool((np.diff(table[name].identity[order]) != 0).mean() > 1 / 3)

    found = [name for name in free if name_key(name) in vocabulary.NAMES["trial"] and numbers_trials(name)]
    return sorted(found, key=lambda name: "trial" not in words(name))[:1]


def _has_row_per_alternative(mapping: Mapping, table: Table, free: list[str], by: list[str]) -> bool:
    """By a column's name, or because each trial has several rows of which one is marked."""
    if {name_key(name) for name in free} & {"alternative", "alt", "altid", "alternativeid"}:
        return True
    trials, marks = (
        [name for name in free if name_key(name) in vocabulary.NAMES[role]] for role in ("trial", "chosen")
    )
    trials = mapping.trial or trials[:1]
    if not trials or len(marks) != 1 or len(mapping.choice) > 1:
        return False
    keys = [*trials, *by, *filter(None, [mapping.subject])]
    trial = group([table.files, *(table[name].identity for name in keys)], len(table))[0]
    if trial.max() < 4 or np.median(np.bincount(trial)) < 2:
        return False
    marked = np.bincount(trial, table[marks[0]].among(spelling.YES))
    return bool(marked.max() == 1 and marked.mean() > 0.5)


def _complete_long(mapping: Mapping, table: Table, free: list[str], known: Known) -> None:
    free = [name for name in free if name_key(name) not in map(name_key, known.features)]
    if mapping.choice and not mapping.chosen:
        mapping.chosen, mapping.choice = mapping.choice[0], []
    for role in ("alternative", "position", "available", "chosen", "count", "share"):
        answered = mapping.chosen or mapping.count or mapping.share
        if getattr(mapping, role) is None and not (answered and role in ("chosen", "count", "share")):
            setattr(mapping, role, find(table, role, among=free))
    if mapping.share is None and not (mapping.chosen or mapping.count):
        mapping.share = find(table, "choice probability", among=free)
    if mapping.share and mapping.total is None:
        endless = name_key(str(mapping.share)) in vocabulary.NAMES["choice probability"]
        mapping.total = find(table, "total", among=free) or (NO_TOTAL if endless else None)
    if not mapping.trial:
        ids = [name for name in free if name_key(name) == "id" and not mapping.problem]
        mapping.trial = [trial] if (trial := find(table, "trial", among=free)) else ids
    mapping.features |= {table[name].name: table[name].name for name in known.features}
    if not (known.tables or mapping.features):
        lottery = Mapping(outcomes=mapping.outcomes, probabilities=mapping.probabilities, p_low=mapping.p_low)
        vocabulary.fill_lottery(lottery, {words(name): name for name in free})
        if lottery.probabilities:
            mapping.outcomes, mapping.probabilities = lottery.outcomes, lottery.probabilities
    described = mapping.alternative or mapping.features or mapping.outcomes or mapping.probabilities
    if not described or not (mapping.trial or mapping.problem or mapping.alternative):
        raise InputError(
            f"{table.name}: its layout cannot be told from the columns {listing(table.names, 40)}. "
            f"A table with a row for each alternative needs 'trial', 'alternative' and 'chosen'; "
            f"one whose problems are in another file needs --join FILE; any other needs --mapping FILE."
        )
    if known.tables and not mapping.alternative:
        raise InputError(f"{table.name}: no column names the alternatives. Give --map alternative=COLUMN.")


def _check_long(mapping: Mapping, table: Table, by: list[str]) -> None:
    """Make sure that rows do form trials, and see whether the answer is a mark or the chosen label."""
    if not mapping.alternative and np.median(np.bincount(trial_index(table, mapping, by)[0])) < 2:
        mapping.trial, mapping.chosen, mapping.choice = [], None, [*filter(None, [mapping.chosen])]
        mapping.outcomes, mapping.probabilities = [], []
        raise InputError(
            f"{table.name} seems to have a row for each trial, but the options cannot be told from its "
            f"columns, {listing(table.names, 40)}. Give each option's outcomes and probabilities with "
            f"--mapping FILE, or as in --map options.A.outcomes=COLUMN,COLUMN."
        )
    if mapping.chosen and mapping.alternative and not mapping.choice_is:
        column = table[mapping.chosen]
        if not column.among(spelling.YES | spelling.NO | answers.no_answer(mapping)).all():
            trial, first = trial_index(table, mapping, by)
            if len(group([trial, column.identity], len(table))[1]) == len(first):
                mapping.choice_is = "label"


def early_subject(mapping: Mapping, table: Table, taken: list[str]) -> None:
    """For what must know the subject before the layout is known. There, `id` is taken for the subject."""
    if mapping.subject is None:
        free = [name for name in table.names if name_key(name) not in map(name_key, taken)]
        ids = [name for name in free if name_key(name) == "id"]
        unfolded = table.find(FILE_ROW) is not None
        mapping.subject = find(table, "subject", among=free) or next(
            iter(ids), FILE_ROW if unfolded else None
        )


def _id_as_subject(mapping: Mapping, table: Table, free: list[str]) -> str | None:
    """A column `id` is the subject if one id meets several problems."""
    name = next((name for name in free if name_key(name) == "id"), None)
    if table.find(FILE_ROW):
        return name or FILE_ROW
    if name is None or name in (*mapping.trial, *mapping.on):
        return None
    terms = [mapping.menu] if mapping.menu else [] if mapping.options else mapping.trial
    described = columns_of(
        table, [term for option in mapping.options.values() for term in option.description]
    )
    ids = table[name].identity
    situations = group(
        [ids, *(each.codes for each in (*map(table.__getitem__, terms), *described))], len(table)
    )[0]
    if mapping.trial and not mapping.options and not mapping.menu and np.bincount(situations).max() < 2:
        return None
    return name if situations.max() + 1 > len(np.unique(ids)) else None


def _forget_empty_answers(mapping: Mapping, table: Table) -> None:
    if mapping.chosen and table[mapping.chosen].among({"", "0", "na", "false"}).all():
        mapping.chosen = None
    if len(mapping.choice) == 1 and table[mapping.choice[0]].among({"", "na"}).all():
        mapping.choice = []
