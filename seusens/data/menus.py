"""Tables with a row for each trial and its menu as a list, as in the logs of a language model."""

import json

import numpy as np
import pandas as pd

from seusens.data import answers
from seusens.data.arrays import group, rank_within, spread
from seusens.data.catalog import Catalog, Trials
from seusens.data.choice_set import EMPTY
from seusens.data.column import Column
from seusens.data.limits import check_limit
from seusens.data.mapping import Mapping
from seusens.data.spelling import as_text, label_keys, words
from seusens.data.table import Table
from seusens.errors import InputError
from seusens.phrases import quoted

_SHOWN = {"order", "ordered", "shown", "presented", "displayed"}
_QUOTED = r'"((?:[^"\\]|\\.)*)"|\'((?:[^\'\\]|\\.)*)\''


def read_menus(table: Table, mapping: Mapping) -> Trials:
    column = table[mapping.menu or ""]
    menus, labels = split_menus(column, table.name)
    offered = menus != EMPTY
    notes = [f"One row for each trial, with its menu in {quoted(column.name)}."]
    reading = "label"
    if mapping.choice:
        choice = table[mapping.choice[0]]
        picks = readings(choice, menus, labels)
        reading = mapping.choice_is or _only_reading(choice, picks, mapping)
        answers.reject_unmatched(
            choice, picks[reading] < 0, mapping, f"the {reading} of an alternative on its menu"
        )
        counts = (picks[reading][:, None] == np.arange(menus.shape[1])).astype(float)
        meaning = {"label": "label", "position": "position, from 1", "index": "position, from 0"}[reading]
        notes.append(f"{quoted(choice.name)} gives the answer by its {meaning}.")
    else:
        counts = answers.first_slot(offered)
    keep = counts.any(axis=1)
    column.reject(keep & (offered.sum(axis=1) < 2), "but a choice needs two or more alternatives.")
    ordered = mapping.ordered
    if ordered is None:
        # A list may be only a set, unless it is named an order, answered by position, or shuffled.
        orders, sets = (len(group(each.T, len(menus))[1]) for each in (menus, np.sort(menus, axis=1)))
        ordered = reading != "label" or bool(_SHOWN & set(words(column.name))) or orders > sets
    shown = np.full(keep.sum(), ordered)
    return Trials(
        table.take(keep), menus[keep], counts[keep], shown, Catalog(labels), table.take(~keep), notes
    )


def split_menus(column: Column, source: str) -> tuple[np.ndarray, np.ndarray]:
    """Each row's items, and their labels, from `["a", "b"]`, `['a', 'b']`, `a|b`, `a; b` or `a b`."""
    index, first = group([column.codes], len(column.rows))
    text = as_text(column.values[column.codes[first]])
    column.reject(
        text.str.match(r"\[\s*[\[{]").to_numpy(bool)[index], "but a menu should be a list of labels."
    )
    inner = text.str.replace(r"^c?[\[({](.*)[\])}]$", r"\1", regex=True).str.strip()
    if inner.str.match("[\"']").any():
        items = inner.str.extractall(_QUOTED).droplevel(1)
        cells = items[0].fillna(items[1]).map(_unescaped)
    else:
        separator = next((mark for mark in "|;," if inner.str.contains(mark, regex=False).any()), None)
        cells = inner.str.split(separator).explode().dropna()
    cells = as_text(cells.to_numpy(object)).set_axis(cells.index).str.strip().str.normalize("NFC")
    cells = cells[cells != ""]
    menu = cells.index.to_numpy(np.int64)
    slots = rank_within(menu)
    check_limit("alternatives in one menu", slots.max(initial=0) + 1, source)
    check_limit("cells", (slots.max(initial=0) + 1) * len(index), source)
    spellings, written = pd.factorize(cells)
    items_of, named = group([label_keys(written)], len(written))
    menus = np.full((len(first), slots.max(initial=0) + 1), EMPTY)
    filled = spread(items_of[spellings], menu, slots, EMPTY)
    menus[: len(filled), : filled.shape[1]] = filled
    return menus[index], written.to_numpy(object)[named]


def _unescaped(label: str) -> str:
    try:
        return json.loads(f'"{label}"') if "\\" in label else label
    except json.JSONDecodeError:
        return label.replace("\\'", "'")


def readings(choice: Column, menus: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """The slot that each answer picks under each reading of it, or -1."""
    keys = choice.cells.keys
    item = pd.Index(label_keys(labels), dtype=object).get_indexer(pd.Index(keys))[choice.codes]
    match = (menus == item[:, None]) & (menus != EMPTY)
    number = np.array([int(key) if key.isdecimal() and len(key) < 9 else -1 for key in keys])[choice.codes]
    letter = np.array([ord(key) - 96 if len(key) == 1 and "a" <= key <= "z" else -1 for key in keys])
    sizes = (menus != EMPTY).sum(axis=1)
    slots = {"position": np.maximum(number, letter[choice.codes]) - 1, "index": number}
    by_place = {name: np.where((slot >= 0) & (slot < sizes), slot, -1) for name, slot in slots.items()}
    return {"label": np.where(match.any(axis=1), match.argmax(axis=1), -1), **by_place}


def _only_reading(choice: Column, picks: dict[str, np.ndarray], mapping: Mapping) -> str:
    """The reading that explains the answers, unless a different one explains them too."""
    answered = ~choice.among(frozenset(label_keys(mapping.missing)))
    explained = {name: int((slot[answered] >= 0).sum()) for name, slot in picks.items()}
    best = max(explained, key=lambda name: explained[name])
    rivals = [
        name
        for name in picks
        if explained[name] == explained[best] and (picks[name] != picks[best])[answered].any()
    ]
    if rivals:
        meanings = {"label": "the label", "position": "a position from 1", "index": "a position from 0"}
        raise InputError(
            f"{choice.cells.places.names[0]}: {quoted(choice.name)} could be "
            f"{' or '.join(meanings[name] for name in (best, *rivals))}. "
            f"Give {' or '.join(f'--map choice_is={name}' for name in (best, *rivals))}."
        )
    return best
