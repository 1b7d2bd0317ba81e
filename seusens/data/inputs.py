"""The files, DataFrames and keywords of `load`, opened as tables."""

import os
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import pandas as pd

from seusens.data import formats
from seusens.data.choice_set import Dataset, Source
from seusens.data.formats import Input, file_names, stan_json
from seusens.data.mapping import Mapping, MappingInput, expand_ranges, read_mapping
from seusens.data.selection import Filter, Where, filters, value_keys
from seusens.data.table import Table, from_frame, stack
from seusens.errors import InputError
from seusens.phrases import counted, listing, quoted


@runtime_checkable
class HoldsChoices(Protocol):
    """What `design`, `simulate` and `collect` return."""

    def inputs(self) -> dict[str, Any]:
        """The keywords with which `load` reads it."""


Choices = Input | Sequence[Input] | Dataset | HoldsChoices


@dataclass(frozen=True)
class FormulaColumns:
    """What the formulas of a fit use."""

    columns: list[str]
    crosses_groups: bool  # columns that only put subjects in groups all make conditions


@dataclass(eq=False)
class Reading:
    """The inputs on their way to a dataset. If a step fails, `mapping` holds what was understood."""

    opened: Table  # the choices, as their files have them
    table: Table  # the same, as far as they are unfolded, joined and filtered
    given: Mapping  # what the user said
    mapping: Mapping
    by: list[str]
    where: list[Filter]
    require_answers: bool
    sources: list[Source]
    design: Table | None = None
    feature_names: list[str] = field(default_factory=list)  # columns of the choices
    listed_features: list[str] = field(default_factory=list)  # columns of the features table
    from_names: list[str] = field(default_factory=list)  # columns that the files' names hold
    lookups: dict[str, Table] = field(default_factory=dict)
    consequences: int | None = None  # stated only by Stan JSON
    notes: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)  # what the user should see even without the report
    subject_parts: list[str] = field(default_factory=list)  # where several columns name the subject
    formula: FormulaColumns | None = None  # those that may turn out to describe subjects
    covariates: list[str] = field(default_factory=list)  # and those that do


def open_inputs(
    choices: Input | Sequence[Input],
    features: Input | Sequence[str] | None = None,
    lotteries: Input | None = None,
    by: str | Sequence[str] | None = None,
    where: Where | None = None,
    labels: str | Sequence[object] | None = None,
    mapping: MappingInput | Sequence[MappingInput] | None = None,
    require_answers: bool = True,
) -> Reading:
    plan, assumed = read_mapping(mapping), list[str]()
    given = _listed(choices)
    given = file_names.expand_folders(given, plan.file, assumed)
    _reject_none_or_twice(given, labels)
    contents, sources = zip(*(formats.read(each, "choices", plan) for each in given), strict=True)
    lookups: dict[str, list[Table]] = {}
    consequences = None
    tables = [content for content in contents if isinstance(content, Table)]
    if len(tables) < len(contents):
        if tables or features is not None or lotteries is not None or by:
            raise InputError(
                "Stan JSON holds its own features and lotteries, and each file is one condition. "
                "Give it without tables, --features, --lotteries and --by; --labels names the conditions."
            )
        tables, lookups, consequences = _from_stan_json(contents, sources, require_answers)

    table = replace(stack(tables), decimal=tables[0].decimal)
    if plan.spellings == "distinct":
        table = table.with_exact_labels()
    named = file_names.columns_from_names(given, plan.file) if plan.file else pd.DataFrame()
    table = _with_columns_of_files(table, named)
    columns = _names(table, by)
    filtering = filters(plan.where) + filters(where)
    told = deepcopy(replace(plan, join=None))
    reading = Reading(table, table, told, plan, columns, filtering, require_answers, [*sources])
    reading.consequences, reading.from_names, reading.assumed = consequences, list(named.columns), assumed
    reading.lookups = {role: stack(parts) for role, parts in lookups.items()}
    if consequences:
        reading.listed_features = reading.lookups["features"].names[:-1]
    if labels is not None or (len(given) > 1 and not columns and not plan.file):
        names = _labels(given, labels)
        if table.find("condition") and (columns or not _repeats_labels(table)):
            raise InputError(
                f"{table.name} has a column 'condition', which the files' labels would hide. "
                f"Give --by condition without --labels, or rename the column."
            )
        reading.table = table.with_column("condition", names, table.files)
        reading.by = ["condition", *columns]
        reading.lookups = {r: t.with_column("condition", names, t.files) for r, t in reading.lookups.items()}

    if isinstance(features, list | tuple | pd.Index) or (
        isinstance(features, str) and not _is_file(features)
    ):
        reading.feature_names, features = _names(table, features), None
    elif features is not None and not any(map(table.find, plan.features)):
        reading.listed_features, plan.features = list(plan.features), {}
    for role, other in (("features", features), ("lotteries", lotteries), ("design", plan.join)):
        if isinstance(other, str | os.PathLike | pd.DataFrame):
            reading.lookups[role], source = formats.read_table(other, role, plan)
            reading.sources.append(source)
    if design := reading.lookups.pop("design", None):
        reading.design, reading.notes = design, [*design.notes]
    return reading


def _listed(choices: Any) -> list[Input]:
    one = str | os.PathLike | pd.DataFrame
    several = isinstance(choices, Iterable) and not isinstance(choices, one)
    given = list(choices) if several else [choices]
    if others := [each for each in given if not isinstance(each, one)]:
        raise InputError(f"Give choices as paths or DataFrames, and not as {type(others[0]).__name__}.")
    return given


def _reject_none_or_twice(given: Sequence[Input], labels: object) -> None:
    if not given:
        raise InputError("Give at least one file of choices.")
    paths = pd.Index([os.path.realpath(each) for each in given if not isinstance(each, pd.DataFrame)])
    if paths.has_duplicates and labels is None:
        raise InputError(f"{Path(paths[paths.duplicated()][0]).name} is given twice.")


def _with_columns_of_files(table: Table, named: pd.DataFrame) -> Table:
    for name, values in named.items():
        if table.find(str(name)):
            table.refuse(f"the mapping's 'file' and a column both give {quoted(name)}. Write * in its place.")
        table = table.with_column(str(name), values.tolist(), table.files)
        table = replace(
            table, columns=(*table.columns[:-1], replace(table.columns[-1], number=len(table.columns)))
        )
    return table


def _repeats_labels(table: Table) -> bool:
    """Whether a column 'condition' says no more than which file a row is from."""
    return len({*zip(table.files, table["condition"].codes, strict=True)}) == table.files.max() + 1


def _from_stan_json(
    contents: Sequence[Any], sources: Sequence[Source], require_answers: bool
) -> tuple[list[Table], dict[str, list[Table]], int]:
    names = [source.name for source in sources]
    files = [stan_json.to_frames(*each, require_answers) for each in zip(contents, names, strict=True)]
    if len({(file.consequences, file.features.shape[1], file.lotteries is None) for file in files}) > 1:
        raise InputError(
            f"{listing(names)} differ in K or D, or only some have risky choices. Fit them apart."
        )
    tables = {
        role: [from_frame(getattr(file, role), name) for file, name in zip(files, names, strict=True)]
        for role in ("choices", "features", "lotteries")
        if getattr(files[0], role) is not None
    }
    return tables.pop("choices"), tables, files[0].consequences


def _is_file(text: str) -> bool:
    """Whether `--features` was given a file, perhaps a misspelled one, and not columns."""
    path = formats.split_sheet(text)[0]
    return os.path.isfile(path) or path.suffix.lower() in formats.SUFFIXES  # noqa: PTH113


def _names(table: Table, given: Any) -> list[str]:
    names = [] if given is None else [given] if isinstance(given, str) else [str(name) for name in given]
    parts = (part for name in names for part in ([name] if name in table.names else name.split(",")))
    return list(dict.fromkeys(expand_ranges([part.strip() for part in parts])))


def _labels(given: Sequence[Input], labels: str | Sequence[object] | None) -> list[str]:
    if labels is None:
        paths = [Path(str(i + 1) if isinstance(each, pd.DataFrame) else each) for i, each in enumerate(given)]
        spellings = ([p.stem for p in paths], [p.parent.name for p in paths], [str(p) for p in paths])
        names = next((each for each in spellings if all(each) and len(set(each)) == len(paths)), spellings[0])
    else:
        names = [str(label).strip() for label in (labels.split(",") if isinstance(labels, str) else labels)]
    if len(names) != len(given) or len(set(value_keys(names))) < len(names) or not all(names):
        raise InputError(
            f"--labels needs a different label for each of the {counted(len(given), 'file')}, "
            f"and has {listing(names)}."
        )
    return names
