"""One arm's replies to its scores, and to what each section says of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from seusens.analysis.fits import sample_all
from seusens.analysis.intervals import estimate
from seusens.analysis.prior_influence import is_unbounded
from seusens.analysis.scores import Standard, scores_of, tallies, tallies_by_group
from seusens.analysis.verdict import Judge, Verdict
from seusens.collecting import Question
from seusens.comparing.leaderboard import by_problem, tally_of_one
from seusens.data.load import load
from seusens.evaluating.answers import Answers, answers_under
from seusens.evaluating.battery.form import Form, alternative_of, section_of
from seusens.evaluating.departures import TOO_FEW, Finding, find_departure
from seusens.evaluating.faults import FAULTS
from seusens.evaluating.tracking import NOT_TRACKING, judge_risk
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.model.rule import thinned
from seusens.sampling.effort import SHORT
from seusens.sampling.posterior import Posterior
from seusens.settings import RunSettings
from seusens.summaries.common import Alpha, Interval
from seusens.summaries.evaluate import ArmResult, Example, SectionResult

# The scores are counted, and need the utility only roughly. An arm that seldom errs pins the utilities to
# one another, which a dense metric follows in a fraction of the steps.
_EFFORT = replace(
    SHORT, chains=4, warmup=150, draws=400, target_accept=0.86, dense_up_to=20, gradients=100_000
)
_LEAST_TO_FIT = 30  # clear answers
_LEAST_TO_RANK = 0.9  # of the questions answered, as an arm may have skipped just the hard ones
_NO_CONTRAST = "Its answers are too close to chance or habit for this section to show a fault."


@dataclass(frozen=True)
class Asked:
    question: Question
    reply: str | None
    alternative: str | None  # None unless the reply is clearly one option

    @property
    def label(self) -> str:
        return next(each.label for each in self.question.options if each.alternative == self.alternative)


def judge_arm(
    label: str,
    asked: Sequence[Asked],
    form: Form,
    settings: RunSettings,
    standard: Standard | None = None,
) -> ArmResult:
    """`asked` has all of the form's trials, in order."""
    rng = np.random.default_rng(settings.seed)
    answered = [each for each in asked if each.alternative]
    findings = dict.fromkeys(form.sections, TOO_FEW)
    by_section: dict[str, Interval | None] = dict.fromkeys(form.sections)
    counted, utility, alpha, doubt, answers = {}, {}, None, None, None
    if len(answered) >= _LEAST_TO_FIT:
        with threadpool_limits(1):
            posterior = _fit(answered, form, settings)
            ((rule, params),) = posterior.by_condition()
            counted, answers = tallies(rule, params, standard), answers_under(rule, params, form)
            section = np.array([list(form.sections).index(section_of(x)) for x in rule.choices.problems])
            scores = scores_of(tallies_by_group(rule, params, section[rule.choices.problem]), rng)
        by_section |= {name: own.get("captured") for name, own in zip(form.sections, scores, strict=False)}
        findings = _findings(answers, answered, form, by_section, Judge((rule, params)).condition(), rng)
        prizes, utilities = rule.prizes, np.median(rule.utilities(params), axis=0)
        assert prizes is not None
        utility = {f"{x:g}": float(u) for x, u in zip(prizes, utilities, strict=True)}
        alpha = _alpha(posterior)
        doubt = _doubt(posterior, findings)
    if len(answered) < _LEAST_TO_RANK * len(asked):
        doubt = f"only {len(answered)} of its {len(asked)} replies were clear answers"

    problem, problems = pd.factorize(np.array([each.question.problem for each in asked]))
    clear = np.array([bool(each.alternative) for each in asked], float)
    if rate := tally_of_one(clear, np.ones(len(clear)), problem, problems):
        counted["answered"] = rate
    flagged = [name for name, finding in findings.items() if finding.flagged]
    return {
        "label": label,
        "form": form.number,
        "settings": {},
        "scores": scores_of([counted], rng)[0],
        "doubt": doubt,
        "flags": sorted(flagged, key=lambda name: -findings[name].strength),
        "sections": {
            name: _section(name, findings[name], by_section[name], answers, asked, form) for name in findings
        },
        "alpha": alpha,
        "utility": utility,
        "by_problem": by_problem(counted),
    }


def _fit(answered: Sequence[Asked], form: Form, settings: RunSettings) -> Posterior:
    """`fit`'s adjusted model, with the terms for noise and none of those for a rival theory."""
    rows = [
        (each.question.trial, each.question.problem, option.alternative, position, int(taken))
        for each in answered
        for position, option in enumerate(each.question.options, start=1)
        for taken in [option.alternative == each.alternative]
    ]
    choices = pd.DataFrame(rows, columns=["trial", "problem", "alternative", "position", "chosen"])
    repeats = choices["problem"].nunique() < len(answered)
    options = ModelOptions(adjust=["lapse", "position", *["repetition"] * repeats])
    (plan,) = plan_models(load(choices, lotteries=form.lotteries()), options)
    (posterior,) = sample_all([replace(plan, plain=())], settings, _EFFORT).values()
    return posterior


def _findings(
    answers: Answers,
    answered: Sequence[Asked],
    form: Form,
    scores: dict[str, Interval | None],
    verdict: Verdict,
    rng: np.random.Generator,
) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    for name, groups in form.sections.items():
        own = answers.of_section(name)
        if name == "risk":
            habits = _habits([each for each in answered if _within(name, each)])
            findings[name] = judge_risk(own, habits, verdict)
            continue
        findings[name] = finding = find_departure(own, list(groups[0]), FAULTS[name], rng)
        # A model that predicts chance is borne out by chance, which is no credit to the arm.
        blind = _follows_no_lottery(findings) or not (score := scores[name]) or score["q05"] <= 0
        if finding.code == "passed" and blind:
            findings[name] = Finding("untested", _NO_CONTRAST)
    return findings


def _follows_no_lottery(findings: dict[str, Finding]) -> bool:
    return "risk" in findings and findings["risk"].code in NOT_TRACKING


def _within(section: str, asked: Asked) -> bool:
    return section_of(asked.question.problem) == section


def _habits(answered: Sequence[Asked]) -> dict[str, float]:
    count = max(len(answered), 1)
    first = sum(each.alternative == each.question.options[0].alternative for each in answered) / count
    a = sum(each.label == "A" for each in answered) / count
    return {
        "the option shown first": first,
        "the option shown last": 1 - first,
        "the option labelled A": a,
        "the option labelled B": 1 - a,
    }


def _alpha(posterior: Posterior) -> Alpha:
    ((rule, params),) = posterior.by_condition()
    few = thinned(params, 200)
    return {
        **estimate(params["alpha"], posterior.diagnostics, "alpha", 0),
        "unbounded": is_unbounded(rule, few, rule.total_log_likelihood(few)),
    }


def _doubt(posterior: Posterior, findings: dict[str, Finding]) -> str | None:
    if _follows_no_lottery(findings):
        return "its choices do not follow the lotteries, so the utility that was fitted to them means little"
    return None if posterior.diagnostics.converged else "the sampler did not converge. Try another --seed"


def _section(
    name: str,
    finding: Finding,
    score: Interval | None,
    answers: Answers | None,
    asked: Sequence[Asked],
    form: Form,
) -> SectionResult:
    examples: list[Example] = []
    for problem, marked in finding.shown:
        offers = form.problems[problem]
        taken = alternative_of(problem, offers.marked if marked else offers.other)
        one = next(each for each in asked if each.alternative == taken)
        trial, prompt = one.question.trial, one.question.prompt
        examples.append({"trial": trial, "prompt": prompt, "reply": one.reply or "", "took": one.label})
    return {
        "score": score,
        "expected": answers.of_section(name).expected_capture() if answers else None,
        "answered": float(np.mean([bool(each.alternative) for each in asked if _within(name, each)])),
        "flagged": finding.flagged,
        "code": finding.code,
        "message": finding.message,
        "p_value": finding.p_value,
        "examples": examples,
    }
