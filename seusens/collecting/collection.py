"""What the replies in a log amount to: the choices, and how each question was answered."""

import json
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from seusens.collecting.answer_log import History
from seusens.collecting.choice_probabilities import Answered, agreement, disagreements, probabilities_table
from seusens.collecting.cost import estimate_of, usage_of
from seusens.collecting.questions import Option, Question
from seusens.collecting.reading import reader_for
from seusens.display import Displayed
from seusens.study_file.keys import Design, Study
from seusens.summaries.study import AnswerCounts, ArmUsage

STATUSES = ("answered", "unclear", "refused", "empty", "cut off", "not asked")


@dataclass(frozen=True, eq=False, repr=False)
class Collection(Displayed):
    questions: list[Question]
    conditions: tuple[str, ...]  # the names of the condition columns
    choices: pd.DataFrame  # the canonical table; `chosen` is missing throughout a trial with no clear answer
    answers: pd.DataFrame  # a row per question: its conditions, trial, status, alternative and reply
    probabilities: pd.DataFrame | None  # `choices` with choice probabilities, if the server gave any
    logprobs: (
        pd.DataFrame
    )  # a row per condition that has them: the mass on no label, and whether samples agree
    usage: pd.DataFrame  # a row per arm: the calls, tokens and cost of the whole log
    estimate: pd.DataFrame  # the same, for the questions that are still to ask
    notes: tuple[str, ...]
    design: Design  # as ready-made tables
    n_new: int = 0  # replies received by this call
    last_error: str | None = None  # of the last call that brought no reply
    stopped: bool = False  # at the budget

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
    waiting: list[Question],
    history: History,
    notes: list[str],
) -> Collection:
    """`waiting` are the questions whose cost is estimated."""
    arms, names = study.whole_arms, tuple(study.factors)
    read_answers, answers, choices = [], [], []
    for arm, own in groupby(questions, lambda question: question.arm):
        with reader_for(arms[arm].prompt) as read:
            for question in own:
                reply = history.answers[question.id].reply if question.id in history.answers else None
                reading = read(reply, question.options) if reply else "not asked"
                status, picked = ("answered", reading) if isinstance(reading, Option) else (reading, None)
                read_answers.append(Answered(question, reply, picked))
                place = (*question.levels, question.trial)
                answers.append((*place, status, picked and picked.alternative, reply and reply.text))
                for position, option in enumerate(question.options, start=1):
                    chosen = picked and int(option is picked)
                    choices.append((*place, question.problem, option.alternative, position, chosen))
    table = pd.DataFrame(choices, columns=[*names, "trial", "problem", "alternative", "position", "chosen"])
    table, logprobs = table.astype({"chosen": "Int8"}), agreement(names, read_answers)
    return Collection(
        questions,
        names,
        choices=table,
        answers=pd.DataFrame(answers, columns=[*names, "trial", "status", "alternative", "reply"]),
        probabilities=probabilities_table(table, read_answers),
        logprobs=logprobs,
        usage=usage_of(arms, questions, history),
        estimate=estimate_of(arms, questions, waiting, history),
        notes=(*notes, *_notes_on_replies(read_answers), *disagreements(logprobs)),
        design=design,
    )


def _notes_on_replies(answers: list[Answered]) -> list[str]:
    served: dict[tuple[str | None, str], set[str]] = {}
    warnings: dict[str, None] = {}
    for question, reply, _ in answers:
        if reply and reply.model:
            served.setdefault((question.arm, str(question.request.get("model"))), set()).add(reply.model)
        if reply and reply.warning:
            warnings[f"Inspect warned: {reply.warning}"] = None
    changes = [
        f"The answers for {model} came from more than one model: {', '.join(sorted(names))}."
        for (_, model), names in served.items()
        if len(names) > 1
    ]
    return [*changes, *warnings]


def tallies_of(collection: Collection, dominated: dict[str, str]) -> list[AnswerCounts]:
    """What each condition's answers show with no model at all."""
    tallies: dict[str, AnswerCounts] = {}
    for question, answer in zip(
        collection.questions, collection.answers.itertuples(index=False), strict=True
    ):
        label = ", ".join(map(str, question.levels)) or "all"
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


def usage_records(collection: Collection) -> list[ArmUsage]:
    """Empty where no server counted anything, as with a Python function."""
    usage = collection.usage
    if (usage["uncounted"] == usage["calls"]).all():
        return []
    return json.loads(usage.to_json(orient="records"))
