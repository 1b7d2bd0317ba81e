"""Trials and their alternatives to one choice set for each condition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from seusens.data import lookup
from seusens.data.arrays import distinct_labels, group, rank_within
from seusens.data.catalog import Catalog, Trials
from seusens.data.choice_set import EMPTY, ChoiceSet, Lotteries
from seusens.data.column import Column
from seusens.data.limits import check_limit
from seusens.data.lookup import Lookup
from seusens.data.mapping import Mapping
from seusens.data.probabilities import Branches
from seusens.data.problems import find_problems, with_shared_problems
from seusens.data.selection import Condition, conditions, lacks_level
from seusens.data.spelling import NOT_AVAILABLE, label_keys, natural_order
from seusens.data.table import Table
from seusens.errors import InputError
from seusens.phrases import counted, quoted

_MOST_NAMED_FEATURES = 8


@dataclass(frozen=True, eq=False)
class Tables:
    """Where alternatives are described, besides the choices table."""

    features: Lookup | None = None
    lotteries: Lookup | None = None
    prizes: np.ndarray | None = None  # where the input states them


def assemble(
    trials: Trials, mapping: Mapping, by: Sequence[str], tables: Tables
) -> tuple[tuple[ChoiceSet, ...], dict[str, int]]:
    """The choice sets, and the trials of each condition that has no answer at all."""
    table, notes = trials.table, trials.notes
    for name in by:
        table[name].reject(lacks_level(table[name]), "but every answered trial needs a value there.")
    subject, subjects = np.zeros(len(table), np.int64), np.array(["all"], object)
    if mapping.subject:
        subject, subjects = _subjects(table[mapping.subject])
    names = tuple(tables.features.offer.features) if tables.features else trials.catalog.feature_names
    missing = {tuple(each.keys.values()): each for each in conditions(trials.unanswered, by)}

    sets, stated = [], []
    for condition in conditions(table, by):
        rows = table.take(condition.rows)
        menus, catalog, named = _alternatives(trials, condition, tables, names)
        _reject_undescribed(rows, menus, catalog, condition, tables)
        menus, catalog = _with_twins(menus, catalog)
        problem, problems = find_problems(rows, mapping.problem, menus)
        lost = missing.pop(tuple(condition.keys.values()), None)
        skipped = trials.unanswered.take(lost.rows) if lost else None
        stated.append(catalog.lotteries)
        counts = _compact(trials.counts[condition.rows, : menus.shape[1]])
        sets.append(
            ChoiceSet(
                label=condition.label,
                alternatives=catalog.labels,
                menus=menus,
                counts=counts,
                are_probabilities=mapping.gives_probabilities and counts.dtype.kind == "f",
                ordered=trials.ordered[condition.rows],
                problem=problem,
                problems=problems,
                subject=subject[condition.rows],
                subjects=subjects,
                features=catalog.features,
                feature_names=names,
                covariates=condition.covariates,
                n_missing=len(lost.rows) if lost else 0,
                missing_problems=_labels_in(skipped, mapping.problem),
                missing_subjects=_labels_in(skipped, mapping.subject),
                named=named,
            )
        )
    if len(trials.unanswered):
        notes.append(
            f"Set aside {counted(len(trials.unanswered), 'trial')} without an answer "
            f"(first: {trials.unanswered.place(0)})."
        )
    silent = {
        each.label: len(each.rows) for each in missing.values() if not {"", "na"} & {*each.keys.values()}
    }
    notes.extend(f"Condition {quoted(label)} has no answers and is left out." for label in silent)
    sets = with_shared_problems(sets, named=bool(mapping.problem))
    return _with_lotteries(sets, stated, tables.prizes, table.name), silent


def _labels_in(table: Table | None, name: str | None) -> np.ndarray | None:
    if table is None or not name or (column := table.find(name)) is None:
        return None
    index, labels = column.labels()
    return labels[index]


def _subjects(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Rows marked n/a may be anyone's, so they cannot stand as one subject."""
    if (unknown := column.among(NOT_AVAILABLE)).any():
        cell = column.values[column.codes[unknown.argmax()]]
        column.reject(
            unknown,
            "but every answered trial needs a value there that names its subject. Write one, or leave "
            f"these rows out with --where {quoted(f'{column.name}!={cell}')}.",
        )
    return column.labels()


def _compact(counts: np.ndarray) -> np.ndarray:
    """Whole numbers where the counts are whole. Shares need not give whole counts."""
    whole = counts.round()
    return whole.astype(np.int64) if np.abs(counts - whole).max() < 1e-9 else counts


def _alternatives(
    trials: Trials, condition: Condition, tables: Tables, feature_names: tuple[str, ...]
) -> tuple[np.ndarray, Catalog, bool]:
    """Merge a condition's items. A label names an alternative if it always stands for the same thing.

    Also returns whether the labels are the file's own.
    """
    menus = trials.menus[condition.rows]
    menus = menus[:, : (menus != EMPTY).sum(axis=1).max()]
    used = np.flatnonzero(np.bincount(menus[menus != EMPTY]))
    items = trials.catalog.take(used)
    content = [] if items.features is None else [*items.features.T]
    content += (
        [column for part in vars(items.lotteries).values() for column in part.T] if items.lotteries else []
    )
    keys = label_keys(items.labels)
    labelled, named = group([keys], len(used))
    looked_up = bool(tables.features or tables.lotteries)
    index, first = group([keys, *content], len(used))
    by_label = len(first) == len(named) and (items.labels != "").all()
    if not by_label and not looked_up:
        index, first = group(content, len(used))
    check_limit("alternatives", len(first), trials.table.name)

    catalog, labels = items.take(first), items.labels[named]
    if not by_label:
        described = [_describe(catalog, row) for row in range(len(first))]
        prefix = catalog.labels + ": " if looked_up else ""
        catalog = replace(catalog, labels=distinct_labels(prefix + np.array(described, object)))
    if tables.features:
        features = lookup.features(tables.features, condition, labels)
        catalog = replace(catalog, features=features[labelled[first]], feature_names=feature_names)
    if tables.lotteries:
        lotteries = lookup.lotteries(tables.lotteries, condition, labels, trials.notes)
        catalog = replace(catalog, lotteries=lotteries.take(labelled[first]))

    order = natural_order(catalog.labels)
    renumbered = np.full(used[-1] + 2, EMPTY)
    renumbered[used] = np.argsort(order)[index]
    return renumbered[menus], catalog.take(order), bool(by_label or looked_up)


def _describe(catalog: Catalog, row: int) -> str:
    parts = [catalog.lotteries.describe(row)] if catalog.lotteries else []
    if catalog.features is not None and not np.isnan(catalog.features[row, 0]):
        shown = zip(
            catalog.feature_names[:_MOST_NAMED_FEATURES], catalog.features[row].tolist(), strict=False
        )
        parts += [f"{name}={value:.6g}" for name, value in shown]
    return ", ".join(filter(None, parts))


def _reject_undescribed(
    table: Table, menus: np.ndarray, catalog: Catalog, condition: Condition, tables: Tables
) -> None:
    sources = [each for each in (tables.features, tables.lotteries) if each]
    if not sources:
        return
    unknown = np.ones(len(catalog.labels), bool)
    if catalog.features is not None:
        unknown &= np.isnan(catalog.features[:, 0])
    if catalog.lotteries:
        unknown &= ~catalog.lotteries.p_high.any(axis=1)
    if unknown.any():
        trial, slot = np.argwhere(unknown[menus] & (menus != EMPTY))[0]
        within = f" for condition {quoted(condition.label)}" if any(each.by for each in sources) else ""
        table.fail(
            trial,
            f"the trial that starts here offers {quoted(catalog.labels[menus[trial, slot]])}, "
            f"which is not described in {' or '.join(each.table.name for each in sources)}{within}.",
        )


def _with_twins(menus: np.ndarray, catalog: Catalog) -> tuple[np.ndarray, Catalog]:
    """Where a menu offers one thing twice, the second becomes an alternative of its own."""
    ascending = np.sort(menus, axis=1)
    doubled = ((ascending[:, 1:] == ascending[:, :-1]) & (ascending[:, 1:] != EMPTY)).any(axis=1)
    if not doubled.any():
        return menus, catalog
    trial, slot = np.nonzero(doubled[:, None] & (menus != EMPTY))
    copy = rank_within(group([trial, menus[trial, slot]], len(trial))[0])
    trial, slot, copy = trial[copy > 0], slot[copy > 0], copy[copy > 0]
    twin, first = group([menus[trial, slot], copy], len(trial))
    size = len(catalog.labels)
    catalog = catalog.take(np.append(np.arange(size), menus[trial, slot][first]))
    menus[trial, slot] = size + twin
    return menus, replace(catalog, labels=distinct_labels(catalog.labels))


def _with_lotteries(
    sets: list[ChoiceSet], stated: list[Branches | None], prizes: np.ndarray | None, source: str
) -> tuple[ChoiceSet, ...]:
    found = [each for each in stated if each]
    if not found:
        return tuple(sets)
    if prizes is None:
        prizes = np.unique(np.concatenate([each.outcomes[each.p_high > 0] for each in found]))
    check_limit("prizes", len(prizes), source)
    if len(prizes) < 2:
        raise InputError(
            f"{source}: the lotteries of the offered alternatives have {counted(len(prizes), 'prize')}, and "
            f"utility needs two or more. Check that the labels match those in the lotteries table."
        )
    lotteries = (
        Lotteries(prizes, np.searchsorted(prizes, b.outcomes) * (b.p_high > 0), b.p_low, b.p_high)
        for b in found
    )
    return tuple(replace(each, lotteries=own) for each, own in zip(sets, lotteries, strict=True))
