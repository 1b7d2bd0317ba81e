"""The summary of `seusens study`, which holds that of its collection."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from seusens.summaries.common import Outcome, Saved
from seusens.summaries.fit import MainResults
from seusens.summaries.planning import DesignSummary


class AnswerCounts(TypedDict):
    label: str
    asked: int
    answered: int
    first: int
    first_by_chance: float
    catch_answered: int
    catch_passed: int


class FirstQuestion(TypedDict):
    messages: list[dict[str, str]]
    request: dict[str, Any]  # the model and its settings, as the study file gave them


class ArmUsage(TypedDict):
    arm: NotRequired[str]
    calls: int
    input_tokens: int
    output_tokens: int  # with the reasoning
    reasoning_tokens: int
    cost: float | None  # None without prices
    uncounted: int  # calls whose tokens are guessed


class CollectionSummary(TypedDict):
    conditions: list[AnswerCounts]
    first_question: FirstQuestion
    notes: list[str]
    usage: NotRequired[list[ArmUsage]]  # absent from earlier releases' studies


class StudySummary(Saved):
    command: Literal["study"]
    title: str | None
    passed: bool
    design: DesignSummary | None  # None if the trials were ready-made
    collection: CollectionSummary
    fit: MainResults
    checks: dict[str, Outcome]
