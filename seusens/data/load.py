"""Choices in any layout to a `Dataset`: open the inputs, understand their columns, and read the trials."""

from dataclasses import replace

import numpy as np

from seusens import arguments
from seusens.data.accounting import account_for
from seusens.data.assemble import Tables, assemble
from seusens.data.choice_set import Dataset
from seusens.data.covariates import separate_covariates
from seusens.data.detect.lookups import describe_lookup
from seusens.data.inputs import FormulaColumns, Reading, open_inputs
from seusens.data.layouts.long import read_long
from seusens.data.layouts.menus import read_menus
from seusens.data.layouts.wide import read_wide
from seusens.data.understanding import understand
from seusens.errors import InputError
from seusens.phrases import counted
from seusens.public import public
from seusens.settings import DataSettings, among


@public(arguments.Load)
def load(asked: arguments.Load) -> Dataset:
    """Read choices from files or DataFrames. Raises InputError for bad or ambiguous input.

    `where` may be a dict, such as {"dp": [1, 2]}. `mapping` may be a dict too, or a list in which the later
    wins. Unless `require_answers`, a design without answers loads as if each first alternative were chosen.
    """
    return read_dataset(asked)


def read_dataset(asked: arguments.Load, formula: FormulaColumns | None = None) -> Dataset:
    """A formula's columns make the conditions, unless these are named or they describe subjects."""
    settings = among(vars(asked), DataSettings)
    if formula and not (named := asked.by or asked.labels):
        settings["by"] = formula.columns
    reading = open_inputs(**settings, **asked.pick("choices", "require_answers"))
    if formula and named:
        known = {name.casefold() for name in reading.by}
        formula = replace(formula, columns=[name for name in formula.columns if name.casefold() not in known])
        reading.by += formula.columns
    reading.formula = formula
    understand(reading)
    options = {name: value for name, value in asked.given.items() if name != "choices"}
    return replace(to_dataset(reading), read_with=options)


def to_dataset(reading: Reading) -> Dataset:
    table, mapping = reading.table, reading.mapping
    if mapping.options:
        trials = read_wide(table, mapping)
    elif mapping.menu:
        trials = read_menus(table, mapping)
    else:
        trials = read_long(table, mapping, reading.by)
    if not len(trials.table):
        raise InputError(f"{table.name}: no trial has both an answer and two or more alternatives.")
    of_subjects, by = separate_covariates(reading, trials.table), reading.by
    for role in reading.lookups:
        if getattr(trials.catalog, role) is not None:
            raise InputError(f"{table.name} has {role} in its own columns. Leave out --{role}.")
    found = {
        role: describe_lookup(each, role, mapping, by, reading.where, reading.listed_features)
        for role, each in reading.lookups.items()
    }
    prizes = np.arange(1.0, reading.consequences + 1) if reading.consequences else None
    tables = Tables(found.get("features"), found.get("lotteries"), prizes)
    conditions, unanswered = assemble(trials, mapping, by, tables)
    if reading.consequences:
        trials.notes[0] = "Stan JSON, which does not record the order shown."
    account = account_for(reading, trials, conditions, list(found.values()))
    if mapping.subject:
        subjects = counted(len(conditions[0].subjects), "subject")
        trials.notes.insert(1, f"Column {mapping.subject!r} names {subjects}.")
    notes = [
        *trials.notes,
        *table.notes,
        *reading.notes,
        *(n for t in reading.lookups.values() for n in t.notes),
    ]
    return Dataset(
        conditions,
        by=tuple(by),
        consequences=reading.consequences,
        from_stan_json=reading.consequences is not None,
        sources=tuple(reading.sources),
        notes=tuple(dict.fromkeys(notes)),
        unanswered=unanswered,
        account=account,
        subject_covariates=of_subjects,
    )
