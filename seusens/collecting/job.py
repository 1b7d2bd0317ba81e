"""`collect`: ask what is still unasked, and write the choices that the log then holds."""

import logging
from collections import deque
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from seusens import __version__, arguments
from seusens.collecting.address import shown_address
from seusens.collecting.answer_log import History, format_of, open_log, read_log
from seusens.collecting.asking import Asking, Lane
from seusens.collecting.budget import Budget
from seusens.collecting.choosers import EndpointChooser, ask_function
from seusens.collecting.collection import Collection, tabulate
from seusens.collecting.cost import answered
from seusens.collecting.known_endpoints import check_endpoints
from seusens.collecting.questions import Question
from seusens.collecting.writing import write_questions
from seusens.errors import InputError
from seusens.phrases import quoted
from seusens.planning.design import ready_made
from seusens.public import public
from seusens.results.folder import results_folder
from seusens.results.saving import save_tables
from seusens.study_file.arms import Endpoint
from seusens.study_file.design_tables import DesignTables, read_design
from seusens.study_file.keys import Study
from seusens.study_file.reading import read_study
from seusens.study_file.style import is_style

LOG_NAME = "answers.jsonl"
CHOICES_NAME = "choices.csv"
PROBABILITIES_NAME = "choice_probabilities.csv"
DESIGN_FOLDER = "design"

_ENDPOINT = "endpoint"
_TRIALS_PER_TURN = 20  # of one model, so that a local server seldom has to load another


@public(arguments.Collect)
def collect(asked: arguments.Collect) -> Collection:
    """Put a study's design to its endpoint, or to `chooser(question) -> text`, under every condition.

    Raw replies are appended to `out`/answers.jsonl, and what is already there is not asked again.
    `out`/choices.csv is written from the log, and a design that is not ready-made goes to `out`/design.
    If calls fail, the result's `n_to_ask` and `last_error` say so, and at the budget, its `stopped`.
    """
    study, out, chooser, concurrency = (
        read_study(asked.study),
        Path(asked.out),
        asked.chooser,
        asked.concurrency,
    )
    if concurrency is not None and concurrency < 1:
        raise InputError("concurrency must be at least 1.")
    endpoints = _endpoints(study) if chooser is None else {}
    budget = Budget(study.whole_arms, asked.budget, asked.token_budget)
    tables, made = ready_made(study.design, out / DESIGN_FOLDER)
    design = read_design(tables)
    questions, notes = _questions(study, design, out / LOG_NAME, for_endpoint=chooser is None)
    addresses = {arm: shown_address(endpoint.address) for arm, endpoint in endpoints.items()}
    run = {
        "seusens": __version__,
        "chooser": _ENDPOINT if chooser is None else getattr(chooser, "__name__", type(chooser).__name__),
        "base_url": addresses.pop(None, None),
        "arms": addresses,
        "questions": len(questions),
    }
    results_folder(out, "collect")
    if (out / CHOICES_NAME).exists() and not (out / LOG_NAME).exists():
        raise InputError(
            f"{out / CHOICES_NAME} has no log to rebuild it from, and would be lost. Choose another --out."
        )
    if asked.dry_run:
        history = read_log(out / LOG_NAME)
        notes += _changes(history, questions, run, out) + check_endpoints(
            endpoints, questions, history.answers
        )
        return tabulate(study, tables, questions, _to_ask(questions, history)[: asked.limit], history, notes)

    with ExitStack() as stack:
        log = stack.enter_context(open_log(out / LOG_NAME))
        unheeded = check_endpoints(endpoints, questions, log.history.answers)
        notes += _changes(log.history, questions, run, out) + unheeded
        if made is not None:  # only now, so that a refused study leaves the answers' own design in place
            made.save(out / DESIGN_FOLDER)
        before, last_error = len(log.history.answers), None
        if waiting := _to_ask(questions, log.history)[: asked.limit]:
            if chooser is None:
                lanes = _lanes(endpoints, waiting, concurrency, stack)
            else:
                lanes = [Lane(partial(ask_function, chooser), None, concurrency or 1, deque(waiting))]
            for note in unheeded:  # now, while stopping still saves the calls
                logging.getLogger(__name__).warning(note)
            log.start_run(**run)
            for question, reply in answered(questions, log.history):
                budget.settle(question, reply)
            asking = Asking(lanes, log, budget, asked.progress)
            asking.ask()
            last_error = asking.last_error
        result = tabulate(study, tables, questions, _to_ask(questions, log.history), log.history, notes)
        files = {CHOICES_NAME: result.choices, PROBABILITIES_NAME: result.probabilities}
        save_tables(out, "collect", {name: table for name, table in files.items() if table is not None})
    return replace(
        result, n_new=len(log.history.answers) - before, last_error=last_error, stopped=budget.reached
    )


def _endpoints(study: Study) -> dict[str | None, Endpoint]:
    """By arm."""
    endpoints = {}
    for name, arm in study.whole_arms.items():
        if arm.endpoint is None:
            whose = "The study" if name is None else f"The arm {quoted(name)}"
            raise InputError(
                f"{whose} has no [endpoint]. Add one with a base_url, or pass a chooser in Python."
            )
        endpoints[name] = arm.endpoint
    return endpoints


def _lanes(
    endpoints: dict[str | None, Endpoint], waiting: list[Question], concurrency: int | None, stack: ExitStack
) -> list[Lane]:
    """Arms with the same endpoint share its limits, and take turns."""
    lanes: dict[Endpoint, Lane] = {}
    for question in waiting:
        endpoint = endpoints[question.arm]
        if endpoint not in lanes:
            chooser = stack.enter_context(closing(EndpointChooser(endpoint)))
            lanes[endpoint] = Lane(chooser, endpoint, concurrency or endpoint.concurrency)
        lanes[endpoint].waiting.append(question)
    return list(lanes.values())


def _questions(
    study: Study, design: DesignTables, log: Path, for_endpoint: bool
) -> tuple[list[Question], list[str]]:
    """With notes. The prompts of a format 1 log have no line break after a tag, and must stay alike."""
    write = partial(write_questions, study, design, for_endpoint=for_endpoint)
    questions, notes = write(), list(design.notes)
    notes += [
        f"Not every level of {name} is built in, so it changes only what your templates make of it."
        for name, levels in study.conditions.items()
        if name not in study.style_conditions and any(is_style(name, level) for level in levels)
    ]
    if format_of(log) > 1:
        return questions, notes
    as_begun = write(trim_blocks=True)
    if any(new.fingerprint != old.fingerprint for new, old in zip(questions, as_begun, strict=True)):
        notes.append(
            "This log's prompts drop the line break after a {% tag %}, which runs lines together. New "
            "questions are worded in the same way. To have the line breaks, choose another --out."
        )
    return as_begun, notes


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
    compared = {
        "The number of questions": (last["questions"], run["questions"]),
        "The endpoint": (last["base_url"], run["base_url"]),
        **{f"The endpoint of {quoted(arm)}": (last["arms"].get(arm, x), x) for arm, x in run["arms"].items()},
    }
    return [
        f"{what} has changed from {old} to {new} since the last run. Earlier answers are kept."
        for what, (old, new) in compared.items()
        if old != new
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
