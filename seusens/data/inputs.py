"""The files, DataFrames and keywords of `load`, opened as tables."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from seusens.data import formats, stan_json
from seusens.data.choice_set import Source
from seusens.data.formats import Input
from seusens.data.mapping import Mapping, MappingInput, read_mapping
from seusens.data.selection import Filter, Where, filters, value_keys
from seusens.data.table import Table, from_frame, stack
from seusens.errors import InputError
from seusens.phrases import counted, listing


@dataclass(eq=False)
class Reading:
    """The inputs on their way to a dataset. If a step fails, `mapping` holds what was understood."""

    table: Table
    mapping: Mapping
    by: list[str]
    where: list[Filter]
    require_answers: bool
    sources: list[Source]
    feature_names: list[str] = field(default_factory=list)
    lookups: dict[str, Table] = field(default_factory=dict)
    consequences: int | None = None  # stated only by Stan JSON
    notes: list[str] = field(default_factory=list)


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
    given = [choices] if isinstance(choices, str | os.PathLike | pd.DataFrame) else list(choices)
    if not given:
        raise InputError("Give at least one file of choices.")
    plan = read_mapping(mapping)
    contents, sources = zip(*(formats.read(each, "choices", plan.header) for each in given), strict=True)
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

    table = replace(stack(tables), decimal={"point": ".", "comma": ","}.get(plan.decimal or ""))
    columns = _names(table, by)
    reading = Reading(table, plan, columns, filters(plan.where) + filters(where), require_answers, [*sources])
    reading.consequences = consequences
    reading.lookups = {role: stack(parts) for role, parts in lookups.items()}
    if labels is not None or (len(given) > 1 and not columns):
        names = _labels(given, labels)
        if table.find("condition") and columns:
            raise InputError(f"{table.name} has a column 'condition', which --labels would hide. Give one.")
        reading.table = table.with_column("condition", names, table.files)
        reading.by = ["condition", *columns]
        reading.lookups = {r: t.with_column("condition", names, t.files) for r, t in reading.lookups.items()}

    if isinstance(features, list | tuple | pd.Index) or (
        isinstance(features, str) and not _is_file(features)
    ):
        reading.feature_names, features = _names(table, features), None
    for role, other in (("features", features), ("lotteries", lotteries)):
        if isinstance(other, str | os.PathLike | pd.DataFrame):
            reading.lookups[role], source = formats.read_table(other, role)
            reading.sources.append(source)
    return reading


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
    suffixes = (".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl")
    return os.path.isfile(path) or path.suffix.lower() in suffixes  # noqa: PTH113


def _names(table: Table, given: Any) -> list[str]:
    names = [] if given is None else [given] if isinstance(given, str) else [str(name) for name in given]
    parts = (part for name in names for part in ([name] if name in table.names else name.split(",")))
    return list(dict.fromkeys(part.strip() for part in parts))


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
