"""`collect`: ask what is still unasked, and write the choices that the log then holds."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from seusens import __version__
from seusens.data.writing import write_csv
from seusens.errors import InputError
from seusens.progress import Progress, silent
from seusens.studies.collect.answer_log import AnswerLog, History, open_log, read_log
from seusens.studies.collect.asking import Asking
from seusens.studies.collect.choosers import ChooserFunction, EndpointChooser, ask_function
from seusens.studies.collect.design_tables import read_design
from seusens.studies.collect.questions import Option, Question, write_questions
from seusens.studies.collect.replies import Reply, read_reply
from seusens.studies.designing import ready_made
from seusens.studies.study_file import Study, StudySource, read_study

LOG_NAME = "answers.jsonl"
CHOICES_NAME = "choices.csv"
DESIGN_FOLDER = "design"
STATUSES = ("answered", "unclear", "refused", "empty", "cut off", "not asked")

_ENDPOINT = "endpoint"
_TRIALS_PER_TURN = 20  # of one model, so that a local server seldom has to load another


@dataclass(frozen=True, eq=False)
class Collection:
    questions: list[Question]
    conditions: tuple[str, ...]  # the names of the condition columns
    choices: pd.DataFrame  # the canonical table; `chosen` is missing throughout a trial with no clear answer
    answers: pd.DataFrame  # a row per question: its conditions, trial, status, alternative and reply
    n_new: int  # replies received by this call
    notes: tuple[str, ...]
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


def collect(
    study: StudySource,
    out: Path | str,
    *,
    chooser: ChooserFunction | None = None,
    concurrency: int | None = None,
    limit: int | None = None,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Collection:
    """Put a study's design to its endpoint, or to `chooser(question) -> text`, under every condition.

    Raw replies are appended to `out`/answers.jsonl, and what is already there is not asked again.
    `out`/choices.csv is written from the log, and a design that is not ready-made goes to `out`/design.
    `limit` caps the calls of this run, and `dry_run` calls and writes nothing.
    If calls fail, the result's `n_to_ask` and `last_error` say so.
    """
    study, out = read_study(study), Path(out)
    if (concurrency is not None and concurrency < 1) or (limit is not None and limit < 0):
        raise InputError("concurrency must be at least 1, and limit at least 0.")
    if chooser is None and study.endpoint is None:
        raise InputError("The study has no [endpoint]. Add one with a base_url, or pass a chooser in Python.")
    tables, made = ready_made(study.design, out / DESIGN_FOLDER)
    design = read_design(tables)
    questions = write_questions(study, design, for_endpoint=chooser is None)
    endpoint = study.endpoint if chooser is None else None
    run = {
        "seusens": __version__,
        "chooser": _ENDPOINT if chooser is None else getattr(chooser, "__name__", type(chooser).__name__),
        "base_url": endpoint and endpoint.base_url,
        "questions": len(questions),
    }
    if (out / CHOICES_NAME).exists() and not (out / LOG_NAME).exists():
        raise InputError(
            f"{out / CHOICES_NAME} was not collected here, and would be lost. Choose another --out."
        )
    if dry_run:
        history = read_log(out / LOG_NAME)
        notes = [*design.notes, *_changes(history, questions, run, out)]
        return _collection(study, questions, history, 0, notes)

    with ExitStack() as stack:
        log = stack.enter_context(open_log(out / LOG_NAME))
        notes = [*design.notes, *_changes(log.history, questions, run, out)]
        if made is not None:  # only now, so that a refused study leaves the answers' own design in place
            made.save(out / DESIGN_FOLDER)
        before, last_error = len(log.history.answers), None
        if waiting := _to_ask(questions, log.history)[:limit]:
            ask: Callable[[Question], Reply]
            if endpoint is not None:
                ask = stack.enter_context(closing(EndpointChooser(endpoint)))
            elif chooser is not None:
                ask = partial(ask_function, chooser)
            log.start_run(**run)
            report = partial(_report, progress, log, before + len(waiting))
            report()
            asking = Asking(ask, log, report, endpoint.requests_per_minute if endpoint else None)
            asking.ask(waiting, concurrency or (endpoint.concurrency if endpoint else 1))
            last_error = asking.last_error
        result = _collection(
            study, questions, log.history, len(log.history.answers) - before, notes, last_error
        )
        write_csv(result.choices, out / CHOICES_NAME)
    return result


def _report(progress: Progress, log: AnswerLog, total: int) -> None:
    progress("Asking", len(log.history.answers), total)


def _changes(history: History, questions: list[Question], run: dict[str, Any], out: Path) -> list[str]:
    """Refuse a log whose answers are not all answers to this study. Say what else differs."""
    if not history.answers:
        return []
    last = history.last_run or run

    def refuse(cause: str) -> InputError:
        return InputError(
            f"{out / LOG_NAME} belongs to another study: {cause}. Undo the change, or choose another --out."
        )

    if last["chooser"] != run["chooser"]:
        raise refuse(f"its chooser was {last['chooser']}, not {run['chooser']}")
    fingerprints = {question.id: question.fingerprint for question in questions}
    for question_id, answer in history.answers.items():
        if question_id not in fingerprints:
            raise refuse(f"it has an answer to {answer.where}, which this study does not ask")
        if fingerprints[question_id] != answer.fingerprint:
            raise refuse(f"the prompt, options or request settings have changed for {answer.where}")
    return [
        f"{what} has changed from {last[key]} to {run[key]} since the last run. Earlier answers are kept."
        for key, what in (("questions", "The number of questions"), ("base_url", "The endpoint"))
        if last[key] != run[key]
    ]


def _to_ask(questions: list[Question], history: History) -> list[Question]:
    """Conditions take turns, so that a service that drifts over time cannot pass for an effect.

    Questions whose calls have failed come last, where they cannot hold up the rest.
    """
    trials = {name: rank for rank, name in enumerate(dict.fromkeys(q.trial for q in questions))}

    def turn(question: Question) -> tuple[int, int, str, int]:
        rank, model = trials[question.trial], str(question.request.get("model"))
        return history.failures.get(question.id, 0), rank // _TRIALS_PER_TURN, model, rank

    return sorted((question for question in questions if question.id not in history.answers), key=turn)


def _collection(
    study: Study,
    questions: list[Question],
    history: History,
    n_new: int,
    notes: list[str],
    last_error: str | None = None,
) -> Collection:
    answers, choices = [], []
    served: dict[str, set[str]] = {}
    for question in questions:
        reply = history.answers[question.id].reply if question.id in history.answers else None
        reading = read_reply(reply, question.options, study.prompt.answer_pattern) if reply else "not asked"
        status, picked = ("answered", reading.alternative) if isinstance(reading, Option) else (reading, None)
        place = (*question.condition.values(), question.trial)
        answers.append((*place, status, picked, reply and reply.text))
        for position, option in enumerate(question.options, start=1):
            chosen = None if picked is None else int(option.alternative == picked)
            choices.append((*place, question.problem, option.alternative, position, chosen))
        if reply and reply.model:
            served.setdefault(str(question.request.get("model")), set()).add(reply.model)
    notes += [
        f"The answers for {model} came from more than one model: {', '.join(sorted(names))}."
        for model, names in served.items()
        if len(names) > 1
    ]
    names = tuple(study.conditions)
    table = pd.DataFrame(choices, columns=[*names, "trial", "problem", "alternative", "position", "chosen"])
    replies = pd.DataFrame(answers, columns=[*names, "trial", "status", "alternative", "reply"])
    return Collection(
        questions, names, table.astype({"chosen": "Int8"}), replies, n_new, tuple(notes), last_error
    )
