"""The steps of an evaluation: make the form, collect the replies, judge each arm, and rank them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any, get_args

import numpy as np

from seusens import arguments
from seusens.analysis.scores import Requirement, Standard, parse_requirements
from seusens.collecting import Collection, collect
from seusens.collecting.collection import usage_records
from seusens.collecting.job import DESIGN_FOLDER
from seusens.comparing.leaderboard import leaderboard
from seusens.errors import InputError
from seusens.evaluating.arms import label_of, settings_of, study_of
from seusens.evaluating.battery import NAME, SECTIONS, VERSION, Form, make_form
from seusens.evaluating.judging import Asked, judge_arm
from seusens.phrases import listing, quoted
from seusens.planning.design.result import FILES
from seusens.public import public
from seusens.results.evaluation import Evaluation
from seusens.results.folder import results_folder
from seusens.results.provenance import provenance
from seusens.results.saving import save_tables
from seusens.sampling.engines import get_engine
from seusens.settings import RunSettings
from seusens.summaries.common import FORMAT_VERSION
from seusens.summaries.evaluate import ArmResult, EvaluationSummary
from seusens.summaries.scores import RequirementOutcome, ScoreName


@public(arguments.Evaluate)
def evaluate(asked: arguments.Evaluate) -> Evaluation:
    """Put the standard battery to each arm, and write the leaderboard and its report to `out`.

    The arms are a `model` at a `base_url`, a `chooser(question) -> text` as in `seusens.collect`, or a file
    or dict of `arms`. Call it again to resume. While questions are still to ask, the result has no arms, and
    its `collection` says why.
    """
    form, settings = make_form(asked.form, _sections(asked.sections)), RunSettings.of(asked)
    study, stan = study_of(asked, form), get_engine(asked.engine)
    standard = Standard.parse(asked.standard)
    requirements = _requirements(asked, form, standard)
    folder = results_folder(asked.out, "evaluate")
    results_folder(folder / DESIGN_FOLDER, "design")

    asking = asked.pick("chooser", "limit", "dry_run", "budget", "token_budget", "progress")
    collection = collect(study, folder, **asking)
    if not asked.dry_run:
        tables = form.tables() | {"key": form.key()}
        save_tables(folder / DESIGN_FOLDER, "design", {FILES[name]: table for name, table in tables.items()})
    finished = not (asked.dry_run or collection.n_to_ask)

    arms: list[ArmResult] = []
    for condition, replies in replies_by_arm(collection) if finished else ():
        label = label_of(study, condition, asked.chooser)
        arm = judge_arm(label, replies, form, _naming(label, settings), standard)
        arm["settings"] = settings_of(study, condition)
        arms.append(arm)
    summary: EvaluationSummary = {
        "format_version": FORMAT_VERSION,
        "command": "evaluate",
        "title": study.title,
        "battery": {
            "name": NAME,
            "version": VERSION,
            "form": form.number,
            "sections": list(form.sections),
            "questions": form.trials["trial"].nunique(),
        },
        **leaderboard(arms, asked.seed),
        "standard": str(standard) if standard else None,
        "requirements": [_judged(each, arms) for each in requirements],
        "usage": usage_records(collection),
        "notes": list(collection.notes),
        "provenance": provenance([], asked.pick("draws", "chains"), asked.seed, stan),
    }
    result = Evaluation(summary, collection)
    if finished:
        result.save(folder)
    return result


def replies_by_arm(collection: Collection) -> Iterator[tuple[dict[str, Any], list[Asked]]]:
    """Each combination of an arm and the study's conditions counts as an arm."""
    table = collection.answers[["reply", "alternative"]].astype(object)
    rows = table.where(table.notna(), None).itertuples(index=False)
    asked = (Asked(question, *row) for question, row in zip(collection.questions, rows, strict=True))
    for condition, own in groupby(asked, lambda each: each.question.condition):
        yield condition, list(own)


def _naming(label: str, settings: RunSettings) -> RunSettings:
    return replace(settings, progress=lambda _, *count: settings.progress(f"Fitting {label}", *count))


def _sections(given: Any) -> list[str]:
    names = given.split(",") if isinstance(given, str) else SECTIONS if given is None else given
    names = [str(name).strip().lower() for name in names] or [""]
    if unknown := [name for name in names if name not in SECTIONS]:
        raise InputError(f"--sections takes some of {listing(SECTIONS)}, and not {quoted(unknown[0])}.")
    return names


def _requirements(asked: arguments.Evaluate, form: Form, standard: Standard | None) -> list[Requirement]:
    """Refuse, before any call is paid for, what the answers could not be scored on."""
    if standard:
        standard.utilities(np.unique(form.lotteries()["outcome"]).astype(float))
    scores = [name for name in get_args(ScoreName) if standard or name != "standard_captured"]
    return parse_requirements(asked.require, [*scores, *form.sections])


def _judged(requirement: Requirement, arms: list[ArmResult]) -> RequirementOutcome:
    """A section's score goes by the fitted utility, and so shares any doubt of `captured`."""
    if not arms:
        return requirement.judge({"": {}})
    scores = {
        arm["label"]: arm["scores"] | {name: x["score"] for name, x in arm["sections"].items() if x["score"]}
        for arm in arms
    }
    fitted = requirement.score in ("captured", *SECTIONS)
    return requirement.judge(scores, {arm["label"]: arm["doubt"] for arm in arms if fitted and arm["doubt"]})
