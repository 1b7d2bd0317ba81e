"""One trial under one condition, in the exact words and settings of its call."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from seusens.study_file.design_tables import Branch
from seusens.study_file.section import Level
from seusens.study_file.style import Style


@dataclass(frozen=True)
class Option:
    label: str  # what the chooser is to answer: "A", "B", ... or "1", "2", ...
    alternative: str
    text: str
    lottery: tuple[Branch, ...] = ()


@dataclass(frozen=True, eq=False)
class Question:
    condition: dict[str, Level]
    trial: str
    problem: str
    options: tuple[Option, ...]  # in the order shown
    messages: list[dict[str, str]]
    request: dict[str, Any]  # the model and its settings
    style: Style  # how the options are worded and labelled
    arm: str | None  # None in a study without arms

    @property
    def prompt(self) -> str:
        return self.messages[-1]["content"]

    @property
    def levels(self) -> tuple[Level, ...]:
        return tuple(self.condition.values())

    @cached_property
    def id(self) -> str:
        return digest([self.condition, self.trial])

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could change the answer or what it means."""
        offered = [[option.label, option.alternative] for option in self.options]
        return digest([self.messages, self.request, offered])


def digest(content: Any) -> str:
    """The same for 1 and 1.0, and for any order of keys. Answer logs store it, so it may never change."""
    canonical = json.loads(json.dumps(content), parse_float=_whole_if_possible)
    return hashlib.sha256(json.dumps(canonical, sort_keys=True).encode()).hexdigest()[:24]


def _whole_if_possible(text: str) -> int | float:
    return int(float(text)) if float(text).is_integer() else float(text)
