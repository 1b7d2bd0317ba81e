"""The mapping: which column is what. It comes from a TOML file, from flags, or from a dict."""

import difflib
import os
import re
import shlex
from collections.abc import Mapping as AnyMapping
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import pandas as pd

from seusens.data.limits import check_limit
from seusens.data.spelling import name_key
from seusens.errors import InputError
from seusens.phrases import listing, quoted
from seusens.toml_file import read_toml

Term = str | float
"""A column, a constant, or arithmetic on columns: `gain`, `0.5`, `-loss`, `p - width/2`."""

Input = str | os.PathLike[str] | pd.DataFrame

MappingInput = str | os.PathLike[str] | AnyMapping[str, Any]

ROW_COUNT = "#row"
"""The column that counts each subject's answers."""

_TERM_LISTS = {"outcomes", "probabilities", "p_low", "p_high"}
_LISTS = _TERM_LISTS | {"trial", "choice", "missing", "on", "code", "ignore", "never"}
_WORDS = {
    "choice_is": ("label", "position", "index", "switch"),
    "answers": ("problems", "subjects"),
    "spellings": ("same", "distinct"),
    "decimal": ("point", "comma"),
    "empty_count": ("zero", "missing"),
}
NO_TOTAL = "none"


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
    percent: bool | None = None  # whether the probabilities that leave a remainder are out of 100

    @property
    def chances(self) -> list[Term]:
        return [*self.probabilities, *self.p_low, *self.p_high]

    @property
    def description(self) -> list[Term]:
        """All that says what the alternative is."""
        return [*filter(None, [self.alternative]), *self.outcomes, *self.chances, *self.features.values()]

    @property
    def leaves_remainder(self) -> bool:
        """Whether the last probability is what the others leave. One amount with a chance is else 0."""
        return 0 < len(self.p_low or self.probabilities) < max(len(self.outcomes), 2)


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
    answers: str | None = None  # what several `choice` columns stand for
    choice_is: str | None = None
    starts_with: str | None = None  # the option taken before a switching point, or a column that names it
    never: list[str] = field(default_factory=list)  # switching points that mean no switch
    missing: list[str] = field(default_factory=list)
    total: Term | None = None
    empty_count: str | None = None
    ordered: bool | None = None
    join: Input | None = None
    on: list[str] = field(default_factory=list)
    where: dict[str, Any] = field(default_factory=dict)
    ignore: list[str] = field(default_factory=list)
    file: str | None = None
    header: int | None = None  # 0 where there is none
    skip_rows: list[int] | None = None
    encoding: str | None = None
    decimal: str | None = None
    spellings: str | None = None
    options: dict[str, Option] = field(default_factory=dict)

    @property
    def offers(self) -> dict[str, Offer]:
        """Each option with the defaults that it takes, or each row of a long table under the name ""."""
        if not self.options:
            return {"": self}
        return {name: self._with_defaults(option) for name, option in self.options.items()}

    @property
    def gives_probabilities(self) -> bool:
        """Whether the shares are a chooser's own probabilities, with no number of answers behind them."""
        return isinstance(self.total, str) and self.total.strip().lower() == NO_TOTAL

    @property
    def answer_terms(self) -> list[Term]:
        tallies = (term for offer in self.offers.values() for term in (offer.count, offer.share))
        return [term for term in (self.chosen, *self.choice, *tallies) if term not in (None, "")]

    def _with_defaults(self, option: Option) -> Option:
        outcomes = option.outcomes or self.outcomes
        source = self if len(outcomes) > 1 and not option.chances else option
        return replace(
            option,
            outcomes=outcomes,
            probabilities=source.probabilities,
            p_low=source.p_low,
            p_high=source.p_high,
            percent=self.percent if option.percent is None else option.percent,
        )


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
    # Among amounts, a comma within brackets parts nothing: `max(a, b)`.
    comma = r",(?![^(]*\))" if key in _TERM_LISTS else ","
    items = re.split(comma, value) if isinstance(value, str) else value
    items = list(items) if pd.api.types.is_list_like(items) and not isinstance(items, AnyMapping) else [items]
    if not all(pd.api.types.is_scalar(item) for item in items):
        raise InputError(f"{source}: {key} should be a value or a list of values, not {quoted(value)}.")
    return expand_ranges([item.strip() if isinstance(item, str) else item for item in items])


def expand_ranges(items: Sequence[Any]) -> list[Any]:
    """`#2:#4` as `#2`, `#3` and `#4`."""
    expanded = []
    for item in items:
        if ends := isinstance(item, str) and re.fullmatch(r"#(\d{1,9})\s*:\s*#(\d{1,9})", item):
            first, last = map(int, ends.groups())
            check_limit("columns", max(first, last), item)
            step = 1 if first <= last else -1
            expanded += [f"#{number}" for number in range(first, last + step, step)]
        else:
            expanded.append(item)
    return expanded


def _value(key: str, value: Any, source: str) -> Any:
    word = str(value).strip().lower() if pd.api.types.is_scalar(value) else ""
    if key in _LISTS:
        return [item if key in _TERM_LISTS else str(item) for item in _items(value, key, source)]
    if key == "subject" and isinstance(value, list | tuple):
        return ",".join(map(str, _items(value, key, source)))
    if key == "join" and isinstance(value, str | os.PathLike | pd.DataFrame):
        return value
    if key in _WORDS:
        expected, valid, value = " or ".join(_WORDS[key]), word in _WORDS[key], word
    elif key in ("ordered", "percent"):
        expected, valid, value = "true or false", word in ("true", "false"), word == "true"
    elif key == "header":
        expected, valid = "a row number, or none", word == "none" or _is_row_number(word)
        value = int(word) if _is_row_number(word) else 0
    elif key == "skip_rows":
        rows = [] if word == "none" else [str(item) for item in _items(value, key, source)]
        expected, valid = "row numbers, or none", all(map(_is_row_number, rows))
        value = [int(row) for row in rows] if valid else value
    else:
        expected, valid = "one column", pd.api.types.is_scalar(value)
        value = value if key in ("count", "share", "total") else str(value)
    if not valid:
        raise InputError(f"{source}: {key} should be {expected}, not {quoted(word or value)}.")
    return value


def _is_row_number(word: str) -> bool:
    return bool(re.fullmatch(r"[1-9][0-9]{0,9}", word))


def map_flag(key: str, *values: str) -> str:
    """A flag for a message, which can be pasted into a shell whatever the columns are called."""
    return "--map " + shlex.quote(f"{key}={','.join(values)}")
