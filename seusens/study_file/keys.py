"""The keys of a study file, which say what to ask, of whom, and under which conditions."""

import itertools
import os
from collections.abc import Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    create_model,
    field_validator,
    model_validator,
)

from seusens.exact.networks.network import DecisionNetwork
from seusens.model.options import ModelOptions
from seusens.phrases import quoted
from seusens.study_file.arms import Arm
from seusens.study_file.section import Level, Section
from seusens.study_file.style import is_style, style_named

ARM = "arm"  # the column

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


class Design(Section):
    """Ready-made trials in `choices`, or else what `seusens design` is to make them from."""

    choices: File | None = None
    lotteries: File | None = None
    texts: File | None = None
    features: File | None = None

    network: File | None = None
    decisions: Annotated[list[str], BeforeValidator(_listed)] | None = None

    prizes: Numbers = Field(default=[0, 50, 100])
    alternatives: int | None = Field(None, ge=2, le=20_000)
    bounds: bool = False

    problems: int | None = Field(None, ge=1, le=20_000)
    menu_size: Annotated[list[int], BeforeValidator(_listed)] = Field(default=[2])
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
    """The model's flags of `seusens fit`, how many features texts give, and which answers to fit."""

    dimensions: int | None = Field(default=None, ge=1)
    probabilities: bool = False

    @property
    def flags(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"dimensions", "probabilities"})


class Check(Section):
    folds: int = Field(default=5, ge=0, le=100)
    sims: int = Field(default=100, ge=0, le=100_000)

    @field_validator("folds")
    @classmethod
    def _leave_something(cls, folds: int) -> int:
        if folds == 1:
            raise ValueError("give 2 or more, or 0 for no refits")
        return folds


class Study(Arm):
    """Its own prompt, request and endpoint are those that its arms share."""

    title: str | None = None
    design: Design
    arms: dict[str, Arm] = Field(default={}, max_length=1000)
    conditions: dict[str, Annotated[list[Level], BeforeValidator(_levels)]] = Field(default={})
    fit: Fit = Fit()
    check: Check = Check()

    @property
    def factors(self) -> dict[str, list[Level]]:
        """The levels of each column that tells conditions apart. The arm is the first."""
        return {ARM: list(self.arms), **self.conditions} if self.arms else self.conditions

    @property
    def whole_arms(self) -> dict[str | None, Arm]:
        """Each with the shared keys filled in. A study without [arms] has one, named None."""
        named: dict[str | None, Arm] = {name: arm.over(self) for name, arm in self.arms.items()}
        return named or {None: Arm().over(self)}

    @property
    def style_conditions(self) -> list[str]:
        """Those that are built in. With other levels, a `wording` is the study's own, for its templates."""
        return [name for name, levels in self.conditions.items() if all(is_style(name, x) for x in levels)]

    def crossed_conditions(self) -> list[dict[str, Level]]:
        """Every combination of levels. A study without arms or conditions has one, which is empty."""
        factors = self.factors
        return [dict(zip(factors, levels, strict=True)) for levels in itertools.product(*factors.values())]

    @field_validator("arms")
    @classmethod
    def _differ(cls, arms: dict[str, Arm]) -> dict[str, Arm]:
        if len({name.strip().casefold() for name in arms} - {""}) < len(arms):
            raise ValueError("give each arm a name of its own")
        return arms

    @field_validator("conditions")
    @classmethod
    def _have_free_names(cls, conditions: dict[str, Any]) -> dict[str, Any]:
        for name, levels in conditions.items():
            if name == "labels":
                for level in levels:
                    try:
                        style_named(name, level)
                    except ValueError as error:
                        raise ValueError(f"each level of labels {error}") from None
            elif name.casefold() in _TABLE_COLUMNS + _PROMPT_VARIABLES or not name.isidentifier():
                raise ValueError(f"{name!r} cannot name a condition: it is taken, or is not one word")
        return conditions

    @model_validator(mode="after")
    def _says_each_thing_once(self) -> Self:
        if self.arms and ARM in map(str.casefold, self.conditions):
            raise ValueError(f"{ARM!r} cannot name a condition beside [arms]")
        for name, arm in self.whole_arms.items():
            if fault := next(self._faults_of(arm), None):
                raise ValueError(fault if name is None else f"arm {quoted(name)}: {fault}")
        return self

    def _faults_of(self, arm: Arm) -> Iterator[str]:
        if arm.prices and len(self.conditions.get("model", ())) > 1:
            yield "[prices] are those of one model. Make each model an arm, with its own"
        for name in self.style_conditions:
            if name in arm.prompt.model_fields_set:
                yield f"{name} is in both [conditions] and [prompt]. Keep one"
        for name, value in arm.request.items():
            if name in self.conditions:
                yield f"{name} is in both [conditions] and [request]. Keep one"
            if name in ("messages", "stream", "n"):
                yield f"request.{name} cannot be set: each trial is one prompt and one reply"
            if name in ("api_key", "base_url"):
                yield f"request.{name}: the address and the key's variable go in [endpoint]"
            if name == "response_format" and arm.prompt.structured:
                yield "prompt.structured sets request.response_format. Keep one"
            if name == "seed" and not isinstance(value, int):
                yield "request.seed should be a whole number"

    @model_validator(mode="after")
    def _each_key_has_one_host(self) -> Self:
        """An arm that is copied and given another address would otherwise take the first one's key there."""
        endpoints = {name: arm.endpoint for name, arm in self.whole_arms.items() if arm.endpoint}
        for (first, one), (second, other) in itertools.permutations(endpoints.items(), 2):
            if (
                one.api_key_env
                and one.api_key_env in (other.api_key_env, *other.env)
                and one.host != other.host
            ):
                raise ValueError(
                    f"the arms {quoted(first)} and {quoted(second)} would send one key to two hosts. "
                    "Give each host an api_key_env of its own"
                )
        return self
