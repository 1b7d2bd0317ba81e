"""The mapping: which column is what. It comes from a TOML file, from flags, or from a dict."""

import difflib
import os
from collections.abc import Mapping as AnyMapping
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import pandas as pd

from seusens.data.formats import Input
from seusens.data.spelling import name_key
from seusens.errors import InputError
from seusens.phrases import listing, quoted
from seusens.toml_file import read_toml

Term = str | float
"""A column, a constant, or a multiple of a column: `gain`, `0.5`, `-loss`, `5*n`."""

MappingInput = str | os.PathLike[str] | AnyMapping[str, Any]

_LISTS = {"trial", "choice", "missing", "on", "outcomes", "probabilities", "p_low", "p_high", "code"}
_WORDS = {
    "choice_is": ("label", "position", "index"),
    "decimal": ("point", "comma"),
    "empty_count": ("zero", "missing"),
}


@dataclass
class Offer:
    """The columns that describe one offered alternative."""

    alternative: str | None = None
    outcomes: list[Term] = field(default_factory=list)
    probabilities: list[Term] = field(default_factory=list)  # if one short, the last is the remainder
    p_low: list[Term] = field(default_factory=list)
    p_high: list[Term] = field(default_factory=list)
    features: dict[str, Term] = field(default_factory=dict)
    available: str | None = None
    position: str | None = None
    count: Term | None = None
    share: Term | None = None


@dataclass
class Option(Offer):
    """One of the alternatives that a row of a wide table offers."""

    code: list[str] = field(default_factory=list)  # what the choice column holds when this one is taken


@dataclass
class Mapping(Offer):
    """Its `Offer` keys describe each row of a long table, and are the defaults of every option."""

    subject: str | None = None
    trial: list[str] = field(default_factory=list)
    problem: str | None = None
    chosen: str | None = None
    menu: str | None = None
    choice: list[str] = field(default_factory=list)  # several columns are several trials in one row
    choice_is: str | None = None
    missing: list[str] = field(default_factory=list)
    total: Term | None = None
    empty_count: str | None = None
    ordered: bool | None = None
    join: Input | None = None
    on: list[str] = field(default_factory=list)
    where: dict[str, Any] = field(default_factory=dict)
    header: int | None = None
    decimal: str | None = None
    options: dict[str, Option] = field(default_factory=dict)


def read_mapping(given: MappingInput | Sequence[MappingInput] | None) -> Mapping:
    """Later parts override earlier ones. Keys may be dotted, as in `options.A.code`."""
    parts: Any = [] if given is None else given if isinstance(given, list | tuple) else [given]
    mapping = Mapping()
    for part in parts:
        if isinstance(part, AnyMapping):
            _update(mapping, part, "The mapping")
        else:
            _update(mapping, _read_file(Path(part)), Path(part).name)
    return mapping


def _read_file(path: Path) -> dict[str, Any]:
    content = read_toml(path)
    if isinstance(content.get("join"), str):
        content["join"] = str(path.parent / content["join"])
    return content


def _update(target: Offer, content: Any, source: str) -> None:
    known = [each.name for each in fields(target)]
    for dotted, value in _entries(content, "an option", source):
        key, _, rest = dotted.partition(".")
        key, value = key.strip().lower().replace("-", "_"), {rest: value} if rest else value
        if key not in known:
            close = difflib.get_close_matches(key, known, 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"The keys are {listing(known, 40)}."
            raise InputError(f"{source} has the unknown key {quoted(key)}. {hint}")
        if key == "options" and isinstance(target, Mapping):
            for path, option in _entries(value, key, source):
                name, _, inner = path.partition(".") if rest else (path, "", "")
                name = next((old for old in target.options if name_key(old) == name_key(name)), name)
                _update(
                    target.options.setdefault(name, Option()), {inner: option} if inner else option, source
                )
        elif key in ("features", "where"):
            names = key == "features" and not isinstance(value, AnyMapping)
            entries = {str(name): name for name in _items(value, key, source)} if names else value
            getattr(target, key).update(_entries(entries, key, source))
        else:
            setattr(target, key, _value(key, value, source))


def _entries(content: Any, what: str, source: str) -> list[tuple[str, Any]]:
    if not isinstance(content, AnyMapping):
        raise InputError(f"{source}: {what} should be a table of keys and values, not {quoted(content)}.")
    return [(str(key), value) for key, value in content.items()]


def _items(value: Any, key: str, source: str) -> list[Any]:
    items = [item.strip() for item in value.split(",")] if isinstance(value, str) else value
    items = list(items) if isinstance(items, list | tuple) else [items]
    if not all(pd.api.types.is_scalar(item) for item in items):
        raise InputError(f"{source}: {key} should be a value or a list of values, not {quoted(value)}.")
    return items


def _value(key: str, value: Any, source: str) -> Any:
    word = str(value).strip().lower() if pd.api.types.is_scalar(value) else ""
    if key in _LISTS:
        terms = key in ("outcomes", "probabilities", "p_low", "p_high")
        return [item if terms else str(item) for item in _items(value, key, source)]
    if key == "join" and isinstance(value, str | os.PathLike | pd.DataFrame):
        return value
    if key in _WORDS:
        expected, valid, value = " or ".join(_WORDS[key]), word in _WORDS[key], word
    elif key == "ordered":
        expected, valid, value = "true or false", word in ("true", "false"), word == "true"
    elif key == "header":
        expected, valid, value = "a row number", word.isdecimal(), int(word) if word.isdecimal() else word
    else:
        expected, valid = "one column", pd.api.types.is_scalar(value)
        value = value if key in ("count", "share", "total") else str(value)
    if not valid:
        raise InputError(f"{source}: {key} should be {expected}, not {quoted(word or value)}.")
    return value
