"""Accounting for every row and column once the trials are read, and asking about what is left over."""

from dataclasses import replace

import numpy as np

from seusens.data.account import Account, Tally
from seusens.data.arrays import group
from seusens.data.catalog import Trials
from seusens.data.choice_set import ChoiceSet
from seusens.data.column import Column
from seusens.data.detect import slips
from seusens.data.detect.blocks import ask_about_blocks
from seusens.data.detect.defaults import describe_defaults
from seusens.data.detect.lost_amounts import LostAmounts
from seusens.data.detect.lost_offers import ask_about_offers
from seusens.data.detect.unused import Unused, name_of
from seusens.data.inputs import Reading
from seusens.data.layouts.unfold import FILE_ROW
from seusens.data.lookup import Lookup
from seusens.data.selection import conditions
from seusens.data.spelling import name_key
from seusens.data.terms import columns_of
from seusens.data.understanding import ignored_columns


def account_for(
    reading: Reading, trials: Trials, sets: tuple[ChoiceSet, ...], lookups: list[Lookup]
) -> Account:
    """Raises InputError where an unused column could change the answer."""
    mapping, table = reading.mapping, reading.table
    left = _left_over(reading)
    confirmed = {*ignored_columns(reading, table), *(c for c in left if c.name in reading.from_names)}
    doubtful = [] if "*" in mapping.ignore else [column for column in left if column not in confirmed]
    unused = Unused(
        doubtful, table, trials, mapping, reading.given, *_choosers_and_problems(reading, trials, sets)
    )
    amounts = LostAmounts(unused)
    slips.ask_about_fused_trials(unused)
    ask_about_offers(unused)
    amounts.ask_about_neighbours()
    ask_about_blocks(unused)
    amounts.ask_about_defaults()
    slips.ask_about_pasted_rows(replace(unused, columns=left))
    slips.ask_about_stray_subject(unused)

    numbers = {column.number for column in left}
    own = [c for c in reading.opened.columns if c.number not in numbers and (c.name or not _is_empty(c))]
    joined = [c for c in table.columns if c.number > len(reading.opened.columns) and c.number not in numbers]
    others = [f"{name} in {each.table.name}" for each in lookups for name in each.unused]
    if design := reading.design:
        keys = {name_key(key.rpartition("=")[2]) for key in mapping.on}
        hidden = set(map(name_key, reading.opened.names)) - keys - {""}
        others += [f"{name} in {design.name}" for name in design.names if name_key(name) in hidden]
    percent = any(offer.percent for offer in mapping.offers.values())
    assumed = [*reading.assumed, *describe_defaults(unused), *["Probabilities are percentages."] * percent]
    unfolded = table.find(FILE_ROW) is not None
    return Account(
        rows=_rows_behind(reading, trials) if unfolded else trials.tally,
        trials=trials.tally if unfolded else None,
        choices=sum(each.n_choices for each in sets),
        subjects=len(sets[0].subjects) if mapping.subject else None,
        used=tuple(c.name or name_of(c) for c in (*own, *joined) if c.name or not _is_empty(c)),
        unused=(*(column.name or name_of(column) for column in left), *others),
        assumed=tuple(dict.fromkeys(assumed)),
    )


def _left_over(reading: Reading) -> list[Column]:
    mapping, table = reading.mapping, reading.table
    names = [
        mapping.subject,
        *reading.subject_parts,
        mapping.problem,
        mapping.menu,
        *mapping.trial,
        *reading.by,
        *reading.covariates,
    ]
    names += [each.column for each in reading.where]
    terms = [None if mapping.gives_probabilities else mapping.total]
    for offer in mapping.offers.values():
        names += [offer.alternative, offer.available, offer.position]
        terms += [*offer.outcomes, *offer.chances, *offer.features.values(), offer.count, offer.share]
    names += [mapping.chosen, *mapping.choice[:1]]
    used = {table[name] for name in names if name} | {*columns_of(table, terms)}
    keys = [side.strip() for key in mapping.on for side in key.split("=")]
    used.update(filter(None, map(table.find, filter(None, [*keys, mapping.starts_with]))))
    return [c for c in table.columns if c.number and c not in used and (c.name or not _is_empty(c))]


def _is_empty(column: Column) -> bool:
    return bool(column.among({""}).all())


def _choosers_and_problems(
    reading: Reading, trials: Trials, sets: tuple[ChoiceSet, ...]
) -> tuple[np.ndarray, np.ndarray]:
    condition, subject, problem = np.zeros((3, len(trials.table)), np.int64)
    for number, (each, read) in enumerate(zip(conditions(trials.table, reading.by), sets, strict=True)):
        condition[each.rows], subject[each.rows], problem[each.rows] = number, read.subject, read.problem
    return group([condition, subject], len(subject))[0], group([condition, problem], len(subject))[0]


def _rows_behind(reading: Reading, trials: Trials) -> Tally:
    """A row that holds many trials is answered if any of them is."""
    answered, unanswered = ({*each[FILE_ROW].present} for each in (trials.table, trials.unanswered))
    tally = reading.opened.tally.skipping(
        len(reading.opened) - len(answered | unanswered), "with no trial kept"
    )
    return replace(tally, answered=len(answered), missing=len(unanswered - answered))
