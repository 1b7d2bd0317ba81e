"""The distinct items and menus of a model, in the order that the Stan programs read them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from seusens.data.choice_set import Lotteries
from seusens.model.grouping import FRESH, group_rows, sum_by
from seusens.model.model import Model
from seusens.model.parts.part import SensitivityPart
from seusens.model.utility import in_range_units


@dataclass(frozen=True, eq=False)
class Answers:
    """A menu for each distinct answer, with the chosen option first: see stan/likelihood/by_answer.stan."""

    data: dict[str, Any]
    # (rivals,); slots are as shown, and −1 where the order is not known
    rival_unit: np.ndarray
    chosen_slot: np.ndarray
    rival_slot: np.ndarray
    # (kinds of answer,)
    kind_size: np.ndarray
    kind_repeated: np.ndarray
    kind_same: np.ndarray


@dataclass(frozen=True, eq=False)
class Layout:
    """An item is an alternative as one chooser meets it in one condition, at one sensitivity."""

    model: Model
    # (items,): inferred beliefs first, by condition and alternative; then lotteries, longest first
    condition: np.ndarray
    alternative: np.ndarray
    subject: np.ndarray  # 0 for all when pooled
    context: dict[str, np.ndarray]  # by the part's name
    branches: np.ndarray  # 0 where beliefs are inferred
    # a row for each merged trial of every condition
    menus: np.ndarray  # items, padded with −1
    counts: np.ndarray
    trial_condition: np.ndarray
    ordered: np.ndarray
    first_answer: np.ndarray

    @property
    def prizes(self) -> np.ndarray:
        return in_range_units(self.model.spec, self.model.rules[0].prizes)

    @cached_property
    def choosers(self) -> tuple[np.ndarray, np.ndarray]:
        """The condition and the subject of each who has utilities of their own.

        That is a subject, unless they or their adjustments can differ from one condition to the next.
        """
        model, spec = self.model, self.model.spec
        if self._by_condition:
            return model.members
        subjects = np.arange(len(model.subjects) if spec.subjects else 1)
        return 0 * subjects, subjects

    @cached_property
    def chooser(self) -> np.ndarray:
        """Each item's, among `choosers`."""
        (condition, subject), count = self.choosers, len(self.model.subjects) * self._by_condition
        return np.searchsorted(condition * count + subject, self.condition * count + self.subject)

    @property
    def _by_condition(self) -> bool:
        spec = self.model.spec
        utilities_move = any(each.name in spec.regressed for each in spec.traits)
        return bool(spec.regression) and (utilities_move or spec.adjustments_vary)

    @property
    def unit(self) -> np.ndarray:
        """Whose adjustments apply to each item: its condition's, or its chooser's where those vary."""
        return self.chooser if self.model.spec.adjustments_vary else self.condition

    @cached_property
    def sensitivities(self) -> tuple[np.ndarray, np.ndarray]:
        """Each item's sensitivity, among the distinct ones, and the first item of each."""
        return group_rows(self.condition, self.subject, self.branches > 0, *self.context.values())

    @cached_property
    def stated_branches(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each possible branch's item and its place in that, and how many items reach each place."""
        stated = np.flatnonzero(self.branches)
        _, item, branch, branching = by_slot(np.arange(self.branches.max()) < self.branches[stated, None])
        return stated[item], branch, branching

    def by_branch(self, of: Callable[[Lotteries], np.ndarray]) -> np.ndarray:
        """Something that `of` gives as (alternatives, branches), in the order of `stated_branches`."""
        item, branch, _ = self.stated_branches
        values = np.zeros(len(item))
        for index, choices in enumerate(self.model.conditions):
            if (lotteries := choices.lotteries) is not None:
                here = self.condition[item] == index
                possible_first = np.argsort(lotteries.p_high == 0, axis=1, kind="stable")
                compact = np.take_along_axis(of(lotteries), possible_first, axis=1)
                values[here] = compact[self.alternative[item[here]], branch[here]]
        return values

    @cached_property
    def answers(self) -> Answers:
        trial, chosen = np.nonzero(self.counts)
        slots = np.tile(np.arange(self.menus.shape[1]), (len(trial), 1))
        slots[np.arange(len(trial)), chosen], slots[:, 0] = 0, chosen
        menus = self.menus[trial[:, None], slots]
        unit = self.unit[menus[:, 0]]
        shown = np.where(self.ordered[trial, None], slots, -1)
        size, repeated = (menus >= 0).sum(axis=1), self.first_answer[trial] != FRESH
        same = self.first_answer[trial] == chosen
        kind, example = group_rows(unit, size, repeated, same)
        group, first = group_rows(kind, menus, shown)
        data, order, entries = _menu_data(self, menus[first], np.bincount(group, self.counts[trial, chosen]))
        row, slot = first[entries[0][data["M"] :]], entries[1][data["M"] :]
        data |= {
            "rival_of": menus[row, 0] + 1,
            "E": len(example),
            "menu_kind": kind[first][order] + 1,
            "kind_unit": unit[example] + 1,
        }
        rivals = unit[row], shown[row, 0], shown[row, slot]
        return Answers(data, *rivals, size[example], repeated[example], same[example])


def lay_out(model: Model) -> Layout:
    rules = [rule.merged for rule in model.rules]
    width = max(rule.choices.menus.shape[1] for rule in rules)

    def stack(blocks: list[np.ndarray], fill: int) -> np.ndarray:
        padded = np.full((sum(map(len, blocks)), width), fill, dtype=blocks[0].dtype)
        for block, end in zip(blocks, np.cumsum(list(map(len, blocks))), strict=True):
            padded[end - len(block) : end, : block.shape[1]] = block
        return padded

    alternatives = stack([rule.choices.menus for rule in rules], -1)
    condition = np.repeat(np.arange(len(rules)), [len(rule.chooser) for rule in rules])
    trial, slot = np.nonzero(alternatives >= 0)
    parts = {part.name: part for part in model.spec.parts_of(SensitivityPart)}
    keys = [
        condition[trial],
        alternatives[trial, slot],
        np.concatenate([rule.chooser for rule in rules])[trial],
        *(np.concatenate([part.context(rule) for rule in rules])[trial] for part in parts.values()),
    ]
    group, first = group_rows(*keys)
    keys = [key[first] for key in keys]

    branches = np.zeros(len(first), dtype=int)
    for index, rule in enumerate(rules):
        if (lotteries := rule.choices.lotteries) is not None:
            lengths = (lotteries.p_high > 0).sum(axis=1) * rule.stated
            branches[keys[0] == index] = lengths[keys[1][keys[0] == index]]
    order = np.lexsort((keys[1], keys[0], -branches, branches > 0))
    menus = np.full_like(alternatives, -1)
    menus[trial, slot] = np.argsort(order)[group]
    item_condition, alternative, subject, *contexts = (key[order] for key in keys)
    return Layout(
        model,
        item_condition,
        alternative,
        subject,
        dict(zip(parts, contexts, strict=True)),
        branches[order],
        menus,
        stack([rule.choices.counts * rule.choices.weight for rule in rules], 0),
        condition,
        np.concatenate([rule.choices.ordered for rule in rules]),
        np.concatenate([rule.first_answer for rule in rules]),
    )


def distinct_menus(menus: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Menus that differ only in order, merged, with their counts. Padding stays last."""
    order = np.argsort(-menus, axis=1)
    menus, counts = np.take_along_axis(menus, order, 1), np.take_along_axis(counts, order, 1)
    group, first = group_rows(menus)
    return menus[first], sum_by(group, counts, len(first))


def by_slot(present: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Ragged rows, longest first, read a column at a time.

    Returns the rows' order, each entry's row and column, and how many rows reach each column.
    """
    order = np.argsort(-present.sum(axis=1), kind="stable")
    column, rank = np.nonzero(present[order].T)
    return order, order[rank], column, np.bincount(column)


def plain_menus(layout: Layout) -> dict[str, Any]:
    menus, counts = distinct_menus(layout.menus, layout.counts)
    return _menu_data(layout, menus, counts.sum(axis=1))[0]


def _menu_data(
    layout: Layout, menus: np.ndarray, asked: np.ndarray
) -> tuple[dict[str, Any], np.ndarray, tuple[np.ndarray, np.ndarray]]:
    order, row, slot, reaching = by_slot(menus >= 0)
    offered = layout.menus >= 0
    data = {
        "M": len(menus),
        "S": len(reaching),
        "N": len(row),
        "I": len(layout.condition),
        "reaching": reaching,
        "option": menus[row, slot] + 1,
        "asked": asked[order],
        "wins": np.bincount(layout.menus[offered], layout.counts[offered], len(layout.condition)),
    }
    return data, order, (row, slot)
