"""`seusens study`: design, collect, fit, check and report, each skipped if it is already done."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from seusens import arguments
from seusens.analysis.scores import Scoring
from seusens.checks.jobs import sbc
from seusens.checks.posterior.job import ppc
from seusens.collecting import Collection, collect
from seusens.collecting.choice_probabilities import reshaping_setting
from seusens.collecting.collection import tallies_of, usage_records
from seusens.collecting.job import CHOICES_NAME, DESIGN_FOLDER, LOG_NAME, PROBABILITIES_NAME
from seusens.data.load import load
from seusens.errors import InputError
from seusens.fitting.job import fit
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.planning.design import ready_made
from seusens.planning.design.result import FILES
from seusens.public import public
from seusens.results.fit import open_run
from seusens.results.folder import SUMMARY, results_folder
from seusens.results.provenance import provenance
from seusens.results.saving import read_summary, save_tables, save_with_page
from seusens.sampling.engines import get_engine
from seusens.settings import Sampled, among
from seusens.study_file.inputs import text_features_of
from seusens.study_file.keys import Design, Study
from seusens.study_file.reading import read_study
from seusens.summaries import Summary
from seusens.summaries.common import FORMAT_VERSION, Outcome
from seusens.summaries.fit import FitSummary, MainResults
from seusens.summaries.study import StudySummary
from seusens.whole_study.result import StudyResult
from seusens.whole_study.stages import Stages

_FEATURES = "text_features.csv"


@public(arguments.Study)
def study(asked: arguments.Study) -> StudyResult:
    """Run a study file from its design to `out`/report.html. Call it again to resume.

    `chooser` stands in for the endpoint, as in `seusens.collect`. If calls fail or the budget is spent,
    nothing is fitted, and the result's `collection` says why. `seed` is that of the fit and the checks; the
    design has its own.
    """
    plan, folder, stan = read_study(asked.study), results_folder(asked.out, "study"), get_engine(asked.engine)
    asking = asked.pick("chooser", "budget", "token_budget")
    progress, scoring = asked.progress, Scoring.of(asked)
    for command in ("fit", "ppc", "sbc"):
        results_folder(folder / command, command)
    design = ready_made(plan.design, folder / DESIGN_FOLDER)[0]
    from_texts = text_features_of(design, plan.fit, progress)
    if from_texts is not None:
        results_folder(folder, "text_features")
    _rehearse(plan, design, from_texts, scoring, collect(plan, folder, **asking, dry_run=True))

    collection = collect(plan, folder, **asking, progress=progress)
    if collection.n_to_ask:
        return StudyResult(collection)
    if not (collection.answers["status"] == "answered").any():
        raise InputError(
            f"No reply is clearly one option, so there is nothing to fit. Read them in {folder / LOG_NAME}. "
            "If they do name one, set prompt.answer_pattern and run this again, which costs no calls."
        )

    tables = _saved_tables(plan.design, folder)
    if from_texts is not None:
        tables["features"] = save_tables(folder, "text_features", {_FEATURES: from_texts}) / _FEATURES
    stages = Stages(folder, provenance((), {}, asked.seed, stan))
    running = among(vars(asked), Sampled)
    answers = folder / CHOICES_NAME
    if plan.fit.probabilities and collection.probabilities is not None:
        answers = folder / PROBABILITIES_NAME
    elif plan.fit.probabilities:
        note = "No reply has log-probabilities that stand for its answer, so the sampled answers are fitted."
        collection = replace(collection, notes=(*collection.notes, note))
    inputs = {"choices": answers, **tables, "title": plan.title, **_fit_flags(plan)}
    inputs |= {name: value for name, value in asked.pick("draws", "chains").items() if value}
    inputs |= {"standard": str(scoring.standard)} if scoring.standard else {}
    fitted = stages.run("fit", lambda out: fit(**inputs, out=out, **running), inputs)
    assert fitted["command"] == "fit"
    run, adjusted = folder / "fit", fitted["leading"] == "adjusted"
    checks = {}
    folds, sims = plan.check.folds, plan.check.sims
    checks["ppc"] = stages.run(
        "ppc", lambda out: ppc(run, folds=folds, out=out, **running), [run / SUMMARY, folds]
    )
    if sims:
        checks["sbc"] = stages.run(
            "sbc",
            lambda out: sbc(near=run, adjusted=adjusted, sims=sims, out=out, **running),
            [run / SUMMARY, sims],
        )

    summary = _summary(
        plan, folder, collection, fitted, {name: _outcome(check) for name, check in checks.items()}
    )
    if scoring.requirements:  # judged here, so that another bound needs no new fit
        summary["fit"]["requirements"] = scoring.judge(fitted)
    save_with_page(folder, summary)
    return StudyResult(collection, open_run(run), summary, tuple(stages.reused))


def _outcome(check: Summary) -> Outcome:
    assert check["command"] == "ppc" or check["command"] == "sbc"
    return {"passed": check["passed"], "verdict": check["verdict"]}


def _fit_flags(plan: Study) -> dict[str, Any]:
    return plan.fit.flags | {"by": [name for name, levels in plan.factors.items() if len(levels) > 1]}


def _rehearse(
    plan: Study, design: Design, from_texts: pd.DataFrame | None, scoring: Scoring, dry_run: Collection
) -> None:
    """Refuse, before any call is paid for, a study whose answers could not be fitted."""
    if plan.fit.probabilities and all(reshaped := list(map(reshaping_setting, dry_run.questions))):
        raise InputError(
            f"With {reshaped[0]} set as it is, log-probabilities need not be those of the answers. "
            "fit.probabilities needs temperature = 1, and no other sampler."
        )
    options, data_options = ModelOptions.split(_fit_flags(plan))
    features = design.features if from_texts is None else from_texts
    trials = dry_run.choices.drop(columns="chosen")
    plans = plan_models(
        load(trials, features=features, lotteries=design.lotteries, require_answers=False, **data_options),
        options,
    )
    scoring.check(plans[0])


def _saved_tables(keys: Design, folder: Path) -> dict[str, Any]:
    if keys.choices is not None:
        return {name: table for name, table in keys.tables.items() if name != "texts"}
    written = read_summary(folder / DESIGN_FOLDER)["files"]
    return {
        name: folder / DESIGN_FOLDER / FILES[name]
        for name in ("lotteries", "features")
        if FILES[name] in written
    }


def _summary(
    plan: Study, folder: Path, collection: Collection, fitted: FitSummary, checks: dict[str, Outcome]
) -> StudySummary:
    design = None if plan.design.choices is not None else read_summary(folder / DESIGN_FOLDER)
    assert design is None or design["command"] == "design"
    main: MainResults = {
        "model": fitted["model"],
        "leading": fitted["leading"],
        "passed": fitted["passed"],
        "conditions": fitted["conditions"],
        "findings": fitted["findings"],
        "by": fitted["by"],
    }
    if "trend" in fitted:
        main["trend"] = fitted["trend"]
    if "score_trends" in fitted:
        main["score_trends"] = fitted["score_trends"]
    if "standard" in fitted:
        main["standard"] = fitted["standard"]
    first = collection.questions[0]
    return {
        "format_version": FORMAT_VERSION,
        "command": "study",
        "title": plan.title,
        "passed": fitted["passed"] and all(check["passed"] for check in checks.values()),
        "design": design,
        "collection": {
            "conditions": tallies_of(collection, design["catch"] if design else {}),
            "first_question": {"messages": first.messages, "request": first.request},
            "notes": list(collection.notes),
            "usage": usage_records(collection),
        },
        "fit": main,
        "checks": checks,
        "provenance": fitted["provenance"],
    }
