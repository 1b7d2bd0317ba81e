"""Verdicts and findings on choosers that are simulated with no code of the package."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from seusens.analysis.analyse import analyse
from seusens.analysis.findings import findings_of
from seusens.analysis.owners import Owners
from seusens.analysis.predictive import LEVEL
from seusens.analysis.predictive.kinds import two_kinds_check
from seusens.analysis.predictive.weighting import own_weighting
from seusens.analysis.verdict import Judge, Standing
from seusens.analysis.verdict.habits import blind_habits, simple_rules, strongest
from seusens.data.load import load
from seusens.model.options import ModelOptions
from seusens.report.fit import subjects, words
from seusens.settings import RunSettings
from tests.people import answered, gambles
from tests.ppc.planted import EFFORT, fitted, model_of, plan_on, weighted


def summary_of(trials, by=None, **options):
    return analyse(load(trials, by=by), ModelOptions(**options), RunSettings(jobs=1), EFFORT).summary


def findings(summary):
    return {finding["code"]: finding for finding in summary["findings"]}


@pytest.fixture(scope="module")
def arms():
    rng, trials = np.random.default_rng(0), gambles(300, 0)
    answers = {
        "steady": answered(trials, rng, alpha=25),
        "careless": answered(trials, rng, alpha=300, lapse=0.35),
        "timid": trials.assign(choice="B"),
        "weighter": weighted(trials, rng, gamma=0.6, alpha=60),
    }
    return summary_of(pd.concat([each.assign(arm=name) for name, each in answers.items()]), by="arm")


def test_each_chooser_is_named(arms):
    verdicts = [condition["verdict"] for condition in arms["conditions"]]
    assert [v["code"] for v in verdicts] == ["softmax", "lapsing", "simple_rule", "weights_probabilities"]
    assert verdicts[2]["label"] == "Goes for the safest option"
    assert [bool(v["seu_sensitive"]) for v in verdicts] == [True, True, False, False]
    assert findings(arms)["extreme_utility"]["conditions"] == ["timid"]


def test_the_scores_lead_where_alpha_moves_with_the_model(arms):
    first = arms["findings"][0]
    assert first["code"] == "model_dependent"
    assert "careless" in first["conditions"] and "steady" not in first["conditions"]
    steady = arms["conditions"][0]
    assert words.headline(arms).startswith("α moves severalfold") and "timid" not in words.headline(arms)
    assert f"{steady['scores']['captured']['median']:.1%}" in steady["verdict"]["message"]
    alone = arms | {"conditions": [steady]}
    assert words.headline(alone | {"findings": findings_of(alone)}).startswith("α is")


def test_a_careless_chooser_is_not_called_perfect(arms):
    careless = deepcopy(arms["conditions"][1])
    careless["adjusted"]["alpha"]["unbounded"] = True
    (said,) = (
        f["message"] for f in findings_of(arms | {"conditions": [careless]}) if f["code"] == "unbounded"
    )
    assert "maximiser" not in said and "could explain the errors" in said


@pytest.mark.parametrize(
    ("standing", "code"),
    [
        (Standing(), "softmax"),
        (Standing(converged=False), "unreliable"),
        (Standing(True, ("lapses",)), "misfit"),
    ],
)
def test_only_a_sound_fit_credits_expected_utility(standing, code):
    fit = fitted(model_of(answered(gambles(100, 0), np.random.default_rng(0), alpha=25)))
    verdict = Judge(fit, standing=standing).condition()
    assert (verdict.code, verdict.seu_sensitive) == (code, True if code == "softmax" else None)
    assert ("track" in (verdict.label + verdict.message).lower()) == (code == "softmax")


@pytest.mark.parametrize(("gamma", "word"), [(0.6, "too much"), (1.6, "too little")])
def test_the_plain_model_alone_names_weighting(gamma, word):
    summary = summary_of(weighted(gambles(300, 1), np.random.default_rng(1), gamma, alpha=60), adjust=False)
    verdict = summary["conditions"][0]["verdict"]
    assert not summary["passed"]
    assert verdict["code"] == "weights_probabilities" and word in verdict["message"]


def test_ids_that_were_made_here_are_not_blamed():
    choices = model_of(gambles(60, 0).assign(choice="B")).conditions[0]
    assert not any(habit.wanted.any() for habit in blind_habits(choices))
    assert any(habit.wanted.any() for habit in blind_habits(replace(choices, named=True)))


@pytest.mark.parametrize(
    ("target", "value"),
    [
        ("the safest option", lambda p, x: -(p @ (x - p @ x) ** 2)),
        ("the least chance of the worst prize", lambda p, x: -p[0]),
        ("the greatest chance of the highest prize", lambda p, x: p[-1]),
        ("the greatest chance of a gain", lambda p, x: p[x > 0].sum()),
    ],
)
def test_a_rule_is_told_from_the_others(target, value):
    rule = plan_on(repeats=1).plain[0].rules[0]
    values = np.array([value(p, rule.prizes) for p in rule.beliefs({"alpha": np.ones(1)})[0]])
    taken = np.where(rule.choices.offered, values[rule.choices.menus], -np.inf).argmax(axis=1)
    choices = rule.choices.with_counts(np.eye(rule.choices.menus.shape[1])[taken])
    (found,) = strongest(simple_rules(rule), choices, Owners.of(rule, by_subject=False))
    assert (found.habit.target, found.rate, found.strength) == (target, 1, 1)
    assert found.evidence == pytest.approx(np.log(choices.menu_sizes).sum())


def test_subjects_get_their_own_verdicts():
    rng, trials = np.random.default_rng(0), gambles(150, 0)
    people = [answered(trials, rng, alpha=30) for _ in range(4)]
    people += [weighted(trials, rng, gamma=0.4, alpha=60), trials.assign(choice="B"), people[0][:4]]
    table = pd.concat([each.assign(subject=name) for name, each in zip("abcdefg", people, strict=True)])
    summary = summary_of(table)
    (condition,) = summary["conditions"]
    found = words.lead(summary, condition)["subjects"]
    codes = [individual["verdict"]["code"] for individual in found["individuals"]]
    assert codes[4:] == ["weights_probabilities", "simple_rule", "inconclusive"]
    assert set(codes[:4]) == {"softmax" if summary["passed"] else "misfit"}
    assert found["verdicts"] == {code: codes.count(code) for code in codes}
    assert "1 “weights probabilities”" in subjects.sentences(summary)[0]


def test_subjects_who_follow_expected_utility_seldom_seem_to_weight():
    rng = np.random.default_rng(0)
    trials = pd.DataFrame({"subject": range(400)}).merge(gambles(40, 0), how="cross")
    rule = model_of(answered(trials, rng, alpha=20, rho=0.8)).rules[0].merged
    truth = {"alpha": np.array([20.0]), "rho": np.array([0.8]), "subject_effect": np.zeros((1, 400, 2))}
    rejected = (2 * own_weighting(rule, truth, Owners.of(rule, by_subject=True)).min(axis=0) < 0.05).sum()
    assert 0 < rejected <= stats.binom.ppf(0.999, 400, 0.05)


def _normal_population(measured, error, rng, draws=1000):
    """Exact draws for a normal population whose members are measured with a known normal error."""
    n, grid = len(measured), np.linspace(0.01, 3, 300)
    variance = grid**2 + error**2
    log_p = np.log(grid) - 2 * grid**2 - (n - 1) / 2 * np.log(variance) - n * measured.var() / (2 * variance)
    weights = np.exp(log_p - log_p.max())
    sd = rng.choice(grid, (draws, 1), p=weights / weights.sum())
    mean, kept = rng.normal(measured.mean(), np.sqrt((sd**2 + error**2) / n)), sd**2 / (sd**2 + error**2)
    effect = rng.normal(kept * (measured - mean), np.sqrt(kept) * error)
    return {"alpha": np.exp(mean[:, 0]), "subject_sd": sd, "subject_effect": effect[..., None]}


def test_two_kinds_fail_and_one_kind_or_an_outlier_passes():
    rule = plan_on(subjects=30, problems=2, repeats=1, utility="linear").plain[0].rules[0]
    rng = np.random.default_rng(0)

    def p_value(log_alphas):
        draws = _normal_population(rng.normal(log_alphas, 0.3), 0.3, rng)
        return two_kinds_check(rule, draws)[0].p_value

    assert p_value(np.repeat([1.0, 3.5], [10, 20])) < LEVEL
    assert p_value(np.r_[0, rng.normal(3, 0.5, 29)]) > LEVEL
    normal = np.array([p_value(rng.normal(2, 1, 30)) for _ in range(30)])
    assert normal.min() > LEVEL and (normal < 0.1).sum() <= stats.binom.ppf(0.999, 30, 0.1)
