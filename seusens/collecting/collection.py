"""What the replies in a log amount to: the choices, and how each question was answered."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from seusens.collecting.answer_log import History
from seusens.collecting.questions import Option, Question
from seusens.collecting.reading import reader_for
from seusens.display import Displayed
from seusens.study_file.keys import Design, Study
from seusens.summaries.study import AnswerCounts

STATUSES = ("answered", "unclear", "refused", "empty", "cut off", "not asked")


@dataclass(frozen=True, eq=False, repr=False)
class Collection(Displayed):
    questions: list[Question]
    conditions: tuple[str, ...]  # the names of the condition columns
    choices: pd.DataFrame  # the canonical table; `chosen` is missing throughout a trial with no clear answer
    answers: pd.DataFrame  # a row per question: its conditions, trial, status, alternative and reply
    n_new: int  # replies received by this call
    notes: tuple[str, ...]
    design: Design  # as ready-made tables
    last_error: str | None = None  # of the last call that brought no reply

    @property
    def n_to_ask(self) -> int:
        """The calls that another run would make."""
        return int((self.answers["status"] == "not asked").sum())

    @property
    def counts(self) -> pd.DataFrame:
        """A row per condition, and a column per status."""
        flags = pd.DataFrame({status: self.answers["status"] == status for status in STATUSES})
        if not self.conditions:
            return flags.sum().to_frame().T
        return flags.groupby([self.answers[name] for name in self.conditions], sort=False).sum().reset_index()

    def inputs(self) -> dict[str, Any]:
        by = [name for name in self.conditions if self.choices[name].nunique() > 1]
        tables = {"features": self.design.features, "lotteries": self.design.lotteries}
        return {"choices": self.choices, **tables, "by": by}

    def table(self) -> pd.DataFrame:
        return self.counts


def tabulate(
    study: Study,
    design: Design,
    questions: list[Question],
    history: History,
    n_new: int,
    notes: list[str],
    last_error: str | None = None,
) -> Collection:
    answers, choices = [], []
    served: dict[tuple[str | None, str], set[str]] = {}
    received = [history.answers[q.id].reply if q.id in history.answers else None for q in questions]
    arms = study.whole_arms
    readings: list[Option | str] = []
    for arm, asked in groupby(zip(questions, received, strict=True), lambda pair: pair[0].arm):
        with reader_for(arms[arm].prompt) as read:
            readings += [read(reply, question.options) if reply else "not asked" for question, reply in asked]
    for question, reply, reading in zip(questions, received, readings, strict=True):
        status, picked = ("answered", reading.alternative) if isinstance(reading, Option) else (reading, None)
        place = (*question.condition.values(), question.trial)
        answers.append((*place, status, picked, reply and reply.text))
        for position, option in enumerate(question.options, start=1):
            chosen = None if picked is None else int(option.alternative == picked)
            choices.append((*place, question.problem, option.alternative, position, chosen))
        if reply and reply.model:
            asked_for = (question.arm, str(question.request.get("model")))
            served.setdefault(asked_for, set()).add(str(reply.model))
    notes += [
        f"The answers for {model} came from more than one model: {', '.join(sorted(names))}."
        for (_, model), names in served.items()
        if len(names) > 1
    ]
    names = tuple(study.factors)
    table = pd.DataFrame(choices, columns=[*names, "trial", "problem", "alternative", "position", "chosen"])
    replies = pd.DataFrame(answers, columns=[*names, "trial", "status", "alternative", "reply"])
    return Collection(
        questions, names, table.astype({"chosen": "Int8"}), replies, n_new, tuple(notes), design, last_error
    )


def tallies_of(collection: Collection, dominated: dict[str, str]) -> list[AnswerCounts]:
    """What each condition's answers show with no model at all."""
    tallies: dict[str, AnswerCounts] = {}
    for question, answer in zip(
        collection.questions, collection.answers.itertuples(index=False), strict=True
    ):
        label = ", ".join(map(str, question.condition.values())) or "all"
        blank = AnswerCounts(
            label=label, asked=0, answered=0, first=0, first_by_chance=0, catch_answered=0, catch_passed=0
        )
        tally = tallies.setdefault(label, blank)
        tally["asked"] += 1
        if answer.status == "answered":
            tally["answered"] += 1
            tally["first"] += bool(answer.alternative == question.options[0].alternative)
            tally["first_by_chance"] += 1 / len(question.options)
            if question.problem in dominated:
                tally["catch_answered"] += 1
                tally["catch_passed"] += bool(answer.alternative != dominated[question.problem])
    return list(tallies.values())
