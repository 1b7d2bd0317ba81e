"""A dataset to its fits and their summary. It reads no file and writes none."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from seusens.analysis.coefficients import regressions_of
from seusens.analysis.condition import describe_fit
from seusens.analysis.differences import preferences_differ, what_differs
from seusens.analysis.findings import findings_of
from seusens.analysis.fits import Role, in_threads, models_by_role, sample_all
from seusens.analysis.inputs import describe_input, describe_model
from seusens.analysis.intervals import estimate
from seusens.analysis.predictive import cheap_checks
from seusens.analysis.quantities import gather
from seusens.analysis.quasi_likelihood import probability_findings
from seusens.analysis.scores import Scoring, Standard, score_trends, scores_of, tallies
from seusens.analysis.trend import compare_conditions
from seusens.analysis.verdict import Judge, Standing, judge_condition
from seusens.data.choice_set import Dataset
from seusens.data.missing import missing_answers
from seusens.model.identification import saturation
from seusens.model.options import ModelOptions
from seusens.model.plan import Plan, plan_models
from seusens.sampling.effort import Effort
from seusens.sampling.engines import get_engine
from seusens.sampling.posterior import Posterior, prepare_programs
from seusens.settings import RunSettings
from seusens.summaries.common import CheckSummary
from seusens.summaries.fit import (
    AnalysisSummary,
    Condition,
    PlanSummary,
)

Entry = TypeVar("Entry")


@dataclass(frozen=True, eq=False)
class Analysis:
    summary: AnalysisSummary
    plans: tuple[Plan, ...]
    fits: dict[Role, Posterior]


def analyse(
    dataset: Dataset,
    options: ModelOptions,
    settings: RunSettings,
    effort: Effort | None = None,
    scoring: Scoring | None = None,
) -> Analysis:
    """With no `effort`, each model is sampled in full."""
    engine = get_engine(settings.engine)
    plans, scoring = plan_models(dataset, options), scoring or Scoring()
    scoring.check(plans[0])
    prepare_programs(models_by_role(plans).values(), engine, settings.progress)
    with threadpool_limits(1):
        fits = sample_all(plans, settings, effort)
        summary = _summarise(dataset, plans, fits, settings, scoring.standard, in_full=effort is None)
        return Analysis(summary, plans, fits)


def analyse_plan(plan: Plan, settings: RunSettings, effort: Effort | None) -> PlanSummary:
    """`analyse`, for models that are planned already."""
    return _summarise_plan(plan, sample_all([plan], settings, effort), settings, None, in_full=effort is None)


def leading_fits(plan: Plan, settings: RunSettings, effort: Effort | None) -> list[Posterior]:
    """The fits that `fit` would lead with, described only as far as it takes to choose.

    Under a lesser `effort`, a weak run is no fault of its model, since `fit` would go on to mend it.
    """
    fits, faults = sample_all([plan], settings, effort), partial(_count_faults, in_full=effort is None)
    return _of_kind(fits, _adjusted_leads(*_described(fits, faults, settings)))


def _summarise(
    dataset: Dataset,
    plans: Sequence[Plan],
    fits: Mapping[Role, Posterior],
    settings: RunSettings,
    standard: Standard | None,
    in_full: bool,
) -> AnalysisSummary:
    first, *beside = (
        _summarise_plan(
            plan, {role: fit for role, fit in fits.items() if role.plan == index}, settings, standard, in_full
        )
        for index, plan in enumerate(plans)
    )
    missing = missing_answers(dataset)
    if missing.differs:
        first["findings"].append({"code": "missing_differs", "message": missing.message, "conditions": []})
    notes = [*dataset.notes, missing.message, *(note for plan in plans for note in plan.notes)]
    lead = (0, first["leading"] == "adjusted")
    first["findings"] += probability_findings([fit.model for role, fit in fits.items() if role[:2] == lead])
    summary: AnalysisSummary = {
        "by": list(dataset.by),
        **first,
        "input": describe_input(dataset.account) if dataset.account else None,
        "missing": {
            "labels": missing.labels,
            "missing": missing.missing,
            "trials": missing.trials,
            "p_value": missing.p_value,
        },
        "notes": notes,
    }
    if beside:
        summary["inferred"] = beside[0]
    return summary


def _summarise_plan(
    plan: Plan,
    fits: Mapping[Role, Posterior],
    settings: RunSettings,
    standard: Standard | None,
    in_full: bool,
) -> PlanSummary:
    posteriors, described = (_of_kind(fits, 0), _of_kind(fits, 1)), _described(fits, describe_fit, settings)
    plain, adjusted = (
        [pair for posterior in each for pair in posterior.by_condition()] for each in posteriors
    )
    unmixed = [posterior.diagnostics.unmixed for posterior in posteriors[1] for _ in posterior.model.rules]
    faults = [[_faults(fit["alpha"]["reliable"], fit["checks"]) for fit in each] for each in described]
    leading = _adjusted_leads(*faults)
    counted = [tallies(rule, params, standard) for rule, params in (plain, adjusted)[leading]]
    rng = np.random.default_rng(settings.seed)
    scores = scores_of(counted, rng)

    conditions = []
    for index, (rule, _) in enumerate(plain):
        choices = rule.choices
        accounts = [each[index] for each in (described[leading], described[1 - leading]) if each]
        judge = Judge(plain[index], standing=Standing.of(accounts[0], in_full))
        if adjusted:
            judge = replace(judge, adjusted=adjusted[index], unmixed=unmixed[index])
        condition: Condition = {
            "label": choices.label,
            "covariates": choices.covariates,
            "n_choices": choices.n_choices,
            "n_missing": choices.n_missing,
            "n_problems": len(np.unique(choices.problem)),
            "n_subjects": len(np.unique(choices.subject)),
            **described[0][index],
            "verdict": judge_condition(judge, accounts, scores[index]),
            "scores": scores[index],
        }
        if rule.prizes is not None:
            condition["prizes"] = rule.prizes.tolist()
        if design := saturation(rule):
            condition["design"] = {
                "rank": design.rank,
                "consequences": design.consequences,
                "alternatives": design.alternatives,
                "saturated": design.saturated,
            }
        if adjusted:
            condition["adjusted"] = described[1][index]
        conditions.append(condition)

    summary: PlanSummary = {
        "model": describe_model(plan),
        "leading": "adjusted" if leading else "plain",
        "passed": not any(faults[leading]) and all(f["diagnostics"]["converged"] for f in described[leading]),
        "findings": [],
        "conditions": conditions,
    }
    if standard:
        summary["standard"] = str(standard)
    if len(conditions) > 1:
        summary["score_trends"] = score_trends([rule.choices for rule, _ in plain], counted, rng)
    if len(conditions) > 1 or plan.spec.regression:
        _compare(summary, posteriors, leading)
    summary["findings"] = findings_of(summary) + preferences_differ(summary.get("differences", []))
    for code, message in plan.limits.items():
        summary["findings"].append({"code": code, "message": message, "conditions": []})
    return summary


def _compare(summary: PlanSummary, posteriors: Sequence[list[Posterior]], leading: int) -> None:
    """`posteriors` are the plain model's, and the adjusted one's."""
    gathered = [gather(each) for each in posteriors if each]
    several = len(summary["conditions"]) > 1
    if several or summary["model"]["formula"]:
        summary["trend"], *adjusted = map(compare_conditions, posteriors, gathered)
        if adjusted:
            summary["trend"]["adjusted"] = adjusted[0]
    if regressions := regressions_of([(posteriors[i][0], gathered[i]) for i in (leading, len(gathered) - 1)]):
        summary["regressions"] = regressions
    if several:
        summary |= what_differs(summary, posteriors[leading], gathered[leading])


def _of_kind(fits: Mapping[Role, Posterior], adjusted: int) -> list[Posterior]:
    return [posterior for role, posterior in fits.items() if role.adjusted == adjusted]


def _described(
    fits: Mapping[Role, Posterior],
    describe: Callable[[Posterior, np.random.Generator, str], list[Entry]],
    settings: RunSettings,
) -> tuple[list[Entry], list[Entry]]:
    """An entry for each condition: under the plain model, and under the adjusted one."""
    stage, finished = "Checking the fits" + " with inferred beliefs" * min(fits).plan, count(1)

    def entries(role: Role, posterior: Posterior) -> list[Entry]:
        found = describe(posterior, np.random.default_rng([settings.seed, *role]), role.file)
        settings.progress(stage, next(finished), len(fits))
        return found

    settings.progress(stage, 0, len(fits))
    described: tuple[list[Entry], list[Entry]] = ([], [])
    for role, found in zip(fits, in_threads(entries, fits.items(), settings.cores), strict=True):
        described[role.adjusted].extend(found)
    return described


def _count_faults(posterior: Posterior, rng: np.random.Generator, _file: str, in_full: bool) -> list[int]:
    """As in `describe_fit`'s entries, without the cost of the rest."""
    return [
        _faults(
            not in_full or estimate(params["alpha"], posterior.diagnostics, "alpha", index)["reliable"],
            [check.to_dict() for check in cheap_checks(rule, params, rng)],
        )
        for index, (rule, params) in enumerate(posterior.by_condition())
    ]


def _faults(reliable: bool, checks: list[CheckSummary]) -> int:
    return sum(not check["passed"] for check in checks) + (not reliable)


def _adjusted_leads(plain_faults: list[int], adjusted_faults: list[int]) -> int:
    """1 if the adjusted model leads. It wins ties: faults too small for a check to see still bias α."""
    return int(bool(adjusted_faults) and sum(adjusted_faults) <= sum(plain_faults))
