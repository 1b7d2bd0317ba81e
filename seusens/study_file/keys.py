"""The keys of a study file, which say what to ask, of whom, and under which conditions."""

import itertools
import os
import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import pandas as pd
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from seusens.exact.networks.network import DecisionNetwork
from seusens.model.options import ModelOptions

Level = str | int | float | bool

DEFAULT_PROMPT = """\
Choose one of these options.

{{ menu }}

Reply with the {{ label_kind }} of your choice and nothing else."""

_TABLE_COLUMNS = ("trial", "problem", "alternative", "position", "chosen", "status", "reply")
_PROMPT_VARIABLES = ("menu", "options", "labels", "label_kind", "outcome")


def _existing_file(given: Any, info: ValidationInfo) -> Any:
    if isinstance(given, DecisionNetwork if info.field_name == "network" else pd.DataFrame):
        return given
    if not isinstance(given, str | os.PathLike):
        raise ValueError("should be the name of a file")
    path = (info.context or {}).get("folder", Path()) / Path(given).expanduser()
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    return path


def _listed(given: Any) -> list[Any]:
    given = given.tolist() if hasattr(given, "tolist") else given
    return list(given) if isinstance(given, list | tuple | range) else [given]


def _levels(given: Any) -> list[Any]:
    levels = given if isinstance(given, list) else [given]
    if not levels or not all(isinstance(level, Level) and str(level).strip() for level in levels):
        raise ValueError("give a number or a text, or a list of them")
    if len({level.strip().casefold() if isinstance(level, str) else level for level in levels}) < len(levels):
        raise ValueError("a level is listed twice")
    return levels


File = Annotated[Any, AfterValidator(_existing_file)]
"""A path from the study file's folder. In Python, also the table or the network itself."""
Numbers = Annotated[list[float], BeforeValidator(_listed)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class Design(Section):
    """Ready-made trials in `choices`, or else what `seusens design` is to make them from."""

    choices: File | None = None
    lotteries: File | None = None
    texts: File | None = None
    features: File | None = None

    network: File | None = None
    decisions: Annotated[list[str], BeforeValidator(_listed)] | None = None

    prizes: Numbers = [0, 50, 100]
    alternatives: int | None = Field(None, ge=2, le=20_000)
    bounds: bool = False

    problems: int | None = Field(None, ge=1, le=20_000)
    menu_size: Annotated[list[int], BeforeValidator(_listed)] = [2]
    repeats: int | None = Field(None, ge=1, le=1000)
    catch: int | None = Field(None, ge=0, le=1000)
    optimise: Literal["alpha", "utilities", "weighting", "ambiguity"] | None = None
    alpha: float = Field(30, ge=0.1, le=10_000)
    utilities: Numbers | None = None
    seed: int = Field(0, ge=0)

    @property
    def tables(self) -> dict[str, Any]:
        """Those that describe the alternatives."""
        given = {name: getattr(self, name) for name in ("lotteries", "features", "texts")}
        return {name: table for name, table in given.items() if table is not None}

    @classmethod
    def of_tables(cls, tables: Mapping[str, Any]) -> Self:
        """Ready-made, from the tables of `seusens design`."""
        return cls(**{name: table for name, table in tables.items() if name != "key"})

    @field_validator("prizes")
    @classmethod
    def _differ(cls, prizes: list[float]) -> list[float]:
        if not 2 <= len(set(prizes)) == len(prizes) <= 1000:
            raise ValueError("give from 2 to 1,000 different amounts")
        return sorted(prizes)

    @field_validator("menu_size")
    @classmethod
    def _is_a_range(cls, sizes: list[int]) -> list[int]:
        if len(sizes) not in (1, 2) or not 2 <= sizes[0] <= sizes[-1] <= 26:
            raise ValueError("give a size from 2 to 26, or the smallest and the largest")
        return sizes

    @model_validator(mode="after")
    def _has_no_idle_key(self) -> Self:
        given = [name for name in type(self).model_fields if name in self.model_fields_set]
        generating = ("prizes", "alternatives", "bounds")
        if self.choices is not None:
            if not self.tables:
                raise ValueError("give lotteries, texts or features, to describe the options")
            idle, cause = set(given) - {"choices", *self.tables}, "with choices, which are ready-made"
        elif self.network is not None:
            idle, cause = {*generating, *self.tables, "menu_size"}, "with a network, which sets the menus"
        elif self.tables:
            idle, cause = {*generating, "decisions"}, f"with your own {next(iter(self.tables))}"
        else:
            idle, cause = {"decisions"}, "without a network"
        for names, why in (
            (idle, cause),
            (() if self.optimise else ("alpha", "utilities"), "without optimise"),
        ):
            if found := [name for name in given if name in names]:
                raise ValueError(f"{found[0]} has no effect {why}")
        return self


_MODEL_FLAGS: dict[str, Any] = {flag.name: (flag.type, flag.default) for flag in fields(ModelOptions)}


class Fit(create_model("ModelFlags", __base__=Section, **_MODEL_FLAGS)):  # type: ignore[misc]
    """The model's flags of `seusens fit`, and the number of features to take from texts."""

    dimensions: int | None = Field(default=None, ge=1)

    @property
    def flags(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"dimensions"})


class Check(Section):
    folds: int = Field(default=5, ge=0, le=100)
    sims: int = Field(default=100, ge=0, le=100_000)

    @field_validator("folds")
    @classmethod
    def _leave_something(cls, folds: int) -> int:
        if folds == 1:
            raise ValueError("give 2 or more, or 0 for no refits")
        return folds


class Prompt(Section):
    user: str = DEFAULT_PROMPT
    system: str | None = None
    labels: Literal["letters", "numbers"] = "letters"
    prize: str = "${{ outcome }}"
    structured: bool = False
    answer_pattern: str | None = Field(default=None, max_length=1000)
    read_cut_off: bool = False

    @field_validator("answer_pattern")
    @classmethod
    def _has_one_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"not a regular expression: {error}") from None
        if groups != 1:
            raise ValueError(r"needs exactly one group, around the label, as in 'Answer: (\w+)'")
        return pattern


class Endpoint(Section):
    base_url: str
    api_key_env: str | None = None
    concurrency: int = Field(4, ge=1, le=256)
    timeout: float = Field(120, gt=0, le=1_000_000)
    retries: int = Field(6, ge=0)
    requests_per_minute: float | None = Field(None, gt=0)

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("should look like https://HOST/v1 or http://127.0.0.1:8080/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("may hold no password or query, as it is logged. Use api_key_env for a key")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("should be the NAME of an environment variable, in capitals, and not the key")
        return name


class Study(Section):
    title: str | None = None
    design: Design
    conditions: dict[str, Annotated[list[Level], BeforeValidator(_levels)]] = {}
    prompt: Prompt = Prompt()
    request: dict[str, JsonValue] = {}
    endpoint: Endpoint | None = None
    fit: Fit = Fit()
    check: Check = Check()

    @field_validator("conditions")
    @classmethod
    def _have_free_names(cls, conditions: dict[str, Any]) -> dict[str, Any]:
        for name in conditions:
            if name.casefold() in _TABLE_COLUMNS + _PROMPT_VARIABLES or not name.isidentifier():
                raise ValueError(f"{name!r} cannot name a condition: it is taken, or is not one word")
        return conditions

    @model_validator(mode="after")
    def _request_is_ours_to_send(self) -> Self:
        for name, value in self.request.items():
            if name in self.conditions:
                raise ValueError(f"{name} is in both [conditions] and [request]. Keep one")
            if name in ("messages", "stream", "n"):
                raise ValueError(f"request.{name} cannot be set: each trial is one prompt and one reply")
            if name in ("api_key", "base_url"):
                raise ValueError(f"request.{name}: the address and the key's variable go in [endpoint]")
            if name == "response_format" and self.prompt.structured:
                raise ValueError("prompt.structured sets request.response_format. Keep one")
            if name == "seed" and not isinstance(value, int):
                raise ValueError("request.seed should be a whole number")
        return self

    def crossed_conditions(self) -> list[dict[str, Level]]:
        """Every combination of levels. A study without conditions has one, which is empty."""
        combinations = itertools.product(*self.conditions.values())
        return [dict(zip(self.conditions, levels, strict=True)) for levels in combinations]
