"""Completing a mapping from a table's names and values. What is not certain is left for the user."""

from dataclasses import dataclass

import numpy as np

from seusens.data import guess_options, vocabulary
from seusens.data.arrays import group
from seusens.data.catalog import resolve
from seusens.data.column import Column
from seusens.data.mapping import Mapping
from seusens.data.menus import readings, split_menus
from seusens.data.spelling import name_key, words
from seusens.data.table import Table
from seusens.data.vocabulary import ROW, find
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


def complete(mapping: Mapping, table: Table, known: Known) -> None:
    """Fill in the keys that the user left out. A key given as "" stays unused."""
    named = [*known.by, *filter(None, (mapping.subject, mapping.problem, mapping.position)), *mapping.trial]
    taken = {table[name].name for name in named}
    free = [name for name in table.names if name not in taken]
    if mapping.subject is None:
        mapping.subject = find(table, "subject", among=[name for name in free if name in known.own])
    if mapping.problem is None:
        mapping.problem = find(table, "problem", among=free)
    free = [name for name in free if name not in (mapping.subject, mapping.problem, *mapping.choice[:1])]

    long = mapping.chosen or mapping.alternative or mapping.count or mapping.share
    if not (mapping.options or mapping.menu or long or _has_row_per_alternative(table, free)):
        mapping.menu = _menu_column(table, free) if mapping.menu is None else ""
        if not mapping.menu:
            guess_options.name_options(mapping, table, free, known.features)
    elif mapping.options:
        guess_options.name_options(mapping, table, free, known.features)

    if mapping.options:
        guess_options.describe_options(mapping, table, free, known.features, known.tables)
        answered = mapping.choice or any(o.count or o.share for o in mapping.options.values())
    elif mapping.menu:
        if known.features:
            raise InputError(f"{table.name} lists its menus, so --features must be a table of alternatives.")
        mapping.choice = mapping.choice or _menu_answer(table, mapping, free)
        answered = bool(mapping.choice)
    else:
        _complete_long(mapping, table, free, known)
        answered = bool(mapping.chosen or mapping.count or mapping.share)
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


def _has_row_per_alternative(table: Table, free: list[str]) -> bool:
    keys = {name_key(name) for name in free}
    return bool(keys & {"alternative", "alt", "altid", "alternativeid"})


def _complete_long(mapping: Mapping, table: Table, free: list[str], known: Known) -> None:
    free = [name for name in free if name_key(name) not in map(name_key, known.features)]
    if mapping.choice and not mapping.chosen:
        mapping.chosen, mapping.choice = mapping.choice[0], []
    for role in ("alternative", "position", "available", "chosen", "count", "share"):
        answered = mapping.chosen or mapping.count or mapping.share
        if getattr(mapping, role) is None and not (answered and role in ("chosen", "count", "share")):
            setattr(mapping, role, find(table, role, among=free))
    if mapping.share and mapping.total is None:
        mapping.total = find(table, "total", among=free)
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


def _menu_column(table: Table, free: list[str]) -> str | None:
    def holds_lists(column: Column) -> bool:
        if column.cells.numeric:
            return False
        cells = [cell for cell in column.values[column.codes[:50]] if cell]
        marks = "|;, " if set(words(column.name)) & set(vocabulary.NAMES["menu"]) else "|"
        lists = [cell[0] + cell[-1] == "[]" or any(mark in cell for mark in marks) for cell in cells]
        return 2 * sum(lists) > len(lists) and not cells[0].startswith("[{")

    found = [
        name for name in dict.fromkeys(free) if table.names.count(name) == 1 and holds_lists(table[name])
    ]
    found = [name for name in found if set(words(name)) & set(vocabulary.NAMES["menu"])] or found
    if len(found) > 1:
        raise InputError(f"{table.name}: any of {listing(found)} could be the menu. Give --map menu=COLUMN.")
    return found[0] if found else None


def _menu_answer(table: Table, mapping: Mapping, free: list[str]) -> list[str]:
    """A log often gives one answer several ways. The label is the one that cannot be misread."""
    found = [name for name in free if set(words(name)) & vocabulary.ANSWER and name != mapping.menu]
    exact = [name for name in found if name_key(name) in ("choice", "chosen")]
    if len(exact) == 1 or len(found) < 2:
        return exact or found
    menus, labels = split_menus(table[mapping.menu or ""], table.name)
    for reading in [mapping.choice_is] if mapping.choice_is else ["label", "position"]:
        picks = {name: readings(table[name], menus, labels)[reading] for name in found}
        best = max(found, key=lambda name: (picks[name] >= 0).sum())
        if (picks[best] >= 0).any():
            if all(np.array_equal(each[each >= 0], picks[best][each >= 0]) for each in picks.values()):
                return [best]
            break
    raise InputError(f"{table.name}: any of {listing(found)} could be the answer. Give --map choice=COLUMN.")


def _id_as_subject(mapping: Mapping, table: Table, free: list[str]) -> str | None:
    """A column `id` is the subject if one id meets several problems."""
    name = next((name for name in free if name_key(name) == "id"), None)
    if len(mapping.choice) > 1:
        return name or ROW
    if name is None or name in (*mapping.trial, *mapping.on):
        return None
    terms = [*mapping.trial, *filter(None, [mapping.menu])]
    for option in mapping.options.values():
        described = (option.alternative, *option.outcomes, *option.probabilities, *option.features.values())
        terms += [column.name for term in described if term and (column := resolve(table, term)[1])]
    ids = table[name].identity
    situations = group([ids, *(table[term].codes for term in terms)], len(table))[0]
    if mapping.trial and not mapping.options and not mapping.menu and np.bincount(situations).max() < 2:
        return None
    return name if situations.max() + 1 > len(np.unique(ids)) else None


def _forget_empty_answers(mapping: Mapping, table: Table) -> None:
    if mapping.chosen and table[mapping.chosen].among({"", "0", "na", "false"}).all():
        mapping.chosen = None
    if len(mapping.choice) == 1 and table[mapping.choice[0]].among({"", "na"}).all():
        mapping.choice = []
