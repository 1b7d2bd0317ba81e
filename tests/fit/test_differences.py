"""What differs among conditions."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import seusens
from seusens.analysis.analyse import analyse
from seusens.analysis.differences import holm, p_values
from seusens.analysis.quantities import LOG_ALPHA, Estimates, gather
from seusens.analysis.reversals import reversals_among
from seusens.model.options import ModelOptions
from seusens.report.fit import contrasts
from seusens.sampling.effort import SHORT
from seusens.settings import RunSettings
from tests.people import answered, gambles
from tests.ppc.planted import weighted
from tests.summary_types import assert_typed
from tests.zoo import tables


def analysed(trials, **options):
    return analyse(seusens.load(trials, by="arm"), ModelOptions(**options), RunSettings(jobs=1), SHORT)


def arms(seed, problems, **each):
    rng, asked = np.random.default_rng(seed), gambles(problems, seed)
    return pd.concat([answered(asked.assign(arm=arm), rng, **own) for arm, own in each.items()])


def test_a_reversal_of_risk_attitude_between_frames(shared):
    folder = shared / "cases" / "faults" / "meaning" / "frames"
    result = seusens.fit(folder / "choices.csv", lotteries=folder / "lotteries.csv", by="frame", adjust=False)
    assert_typed(result.summary)
    found = {each["quantity"]: each for each in result.summary["differences"]}
    assert "alpha" not in found
    assert (found["utilities"]["prize"], found["utilities"]["direction"]) == (50, "up")
    assert found["utilities"]["values"] == pytest.approx([0.85, 0.15], abs=0.05)
    assert found["reversals"]["direction"] == "up"
    assert "preferences_differ" in [finding["code"] for finding in result.summary["findings"]]
    assert "risk attitude (the utility of 50 is 0.8" in contrasts.trend_sentence(result.summary)


def test_only_the_arm_and_the_quantity_that_differ_are_named():
    trials = arms(0, 300, a={"alpha": 30}, b={"alpha": 30}, c={"alpha": 30, "rho": 0.6})
    summary = analysed(trials, adjust=False).summary
    fitted = [each for each in summary["differences"] if each["quantity"] in ("alpha", "rho")]
    assert {(x["quantity"], x["a"], x["b"], x["direction"]) for x in fitted} == {
        ("rho", "a", "c", "up"),
        ("rho", "b", "c", "up"),
    }
    assert (summary["compared"]["alpha"], summary["compared"]["rho"]) == (3, 3)


def test_weighting_that_one_arm_cannot_show_is_no_difference_in_utility():
    rng, varied = np.random.default_rng(0), gambles(300, 0)
    likely = varied.assign(A_p1=0.9, A_p2=0.1, B_x1=varied.B_x1.rank() / 4 + 15, B_p1=1, B_p2=0)
    asked = pd.concat([varied.assign(arm="varied"), likely.assign(arm="likely")], ignore_index=True)
    summary = analysed(weighted(asked, rng, gamma=0.5, alpha=40)).summary
    assert ["weighting" in condition["adjusted"] for condition in summary["conditions"]] == [True, False]
    assert not {"alpha", "rho", "captured"} & summary["compared"].keys()
    findings = {each["code"]: each["message"] for each in summary["findings"]}
    assert "preferences_differ" not in findings
    assert findings["weighting_confounded"].startswith("The menus of 'likely' cannot")
    assert "α is not compared" in contrasts.trend_sentence(summary)


def test_a_simple_rule_is_not_said_to_capture_more():
    steady = arms(0, 200, steady={"alpha": 10})
    summary = analysed(pd.concat([steady, steady.assign(arm="timid", choice="B")]), adjust=False).summary
    found = {each["quantity"]: each["direction"] for each in summary["differences"]}
    assert found["ev_captured"] == "up"
    assert not {"alpha", "captured"} & summary["compared"].keys()


def test_pooling_does_not_take_differences_among_people_for_an_effect():
    """The jackknife by subject, against really leaving each out of a maximum-likelihood fit."""
    rng, alphas = np.random.default_rng(0), np.geomspace(4, 40, 12)
    people = [answered(gambles(150, 0).assign(subject=s), rng, alpha) for s, alpha in enumerate(alphas)]
    trials = pd.concat(people).assign(arm=lambda x: x.subject % 2)
    fits = analysed(trials, adjust=False, pool=True, utility="linear").fits
    estimates = gather(list(fits.values()))[LOG_ALPHA]

    def best(rows):
        gap = (rows.A_x1 * rows.A_p1 - (rows.B_x1 - 3)) / 100 * np.where(rows.choice == "A", 1, -1)
        grid = np.linspace(1, 4, 1500)
        return grid[np.logaddexp(0, -np.outer(np.exp(grid), gap)).sum(axis=1).argmin()]

    left_out = [
        [best(own[own.subject != s]) for s in own.subject.unique()] for _, own in trials.groupby("arm")
    ]
    # Leaving out one of six moves an estimate 6/5 as far as the infinitesimal jackknife has it.
    expected = 5 / 6 * np.sqrt(6 * np.var(left_out, axis=1).sum())
    assert estimates.error(np.array([1, -1])) == pytest.approx(expected, rel=0.25)
    assert expected > 2 * (estimates.draws @ [1, -1]).std()


def test_p_values_are_a_normals_far_beyond_the_draws():
    z = np.array([0.5, 2, -3, 5])
    draws = stats.norm.ppf((np.arange(4000) + 0.5) / 4000)[:, None] + z
    estimates = Estimates(draws, np.zeros((1, 4)), np.zeros((1, 4)), np.arange(4))
    assert p_values(estimates, np.eye(4)) == pytest.approx(2 * stats.norm.sf(abs(z)), rel=0.1)


def test_holms_method():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def random_answers(seed, conditions=2, **sizes):
    choices = tables(seed, conditions=conditions, **sizes)["choices"]
    draw = np.random.default_rng(seed).gumbel(size=len(choices)) + choices.alternative.str[1].astype(int) / 2
    chosen = draw == draw.groupby([choices.dose, choices.subject, choices.trial]).transform("max")
    return choices.assign(chosen=chosen)


def test_rates_of_reversal_are_those_of_counting_every_pair_of_answers():
    choices = random_answers(0, subjects=3, repeats=3)
    between, within = [], []
    for _, question in choices[choices.chosen].groupby(["subject", "problem"]):
        a, b = (list(own.alternative) for _, own in question.groupby("dose"))
        between += [x != y for x, y in product(a, b)]
        within += [x != y for own in (a, b) for x, y in combinations(own, 2)]
    ((found, _),) = reversals_among(seusens.load(choices, by="dose").conditions)
    assert found["between"]["median"] == pytest.approx(np.mean(between))
    assert found["among_repeats"]["median"] == pytest.approx(np.mean(within))


def test_like_conditions_seldom_reverse_more_than_repeats():
    conditions = seusens.load(random_answers(1, conditions=40, problems=30), by="dose").conditions
    p = np.array([p for _, p in reversals_among(conditions)])
    assert 0.3 < p.mean() < 0.7
    assert (p < 0.05).mean() < 0.07


def test_without_repeats_reversals_are_counted_and_not_judged():
    ((found, p),) = reversals_among(seusens.load(random_answers(2, repeats=1), by="dose").conditions)
    assert p is None
    assert "among_repeats" not in found
    assert found["between"]["median"] > 0


def test_no_one_reverses_between_arms_of_different_people():
    choices = random_answers(3).assign(subject=lambda x: x.dose)
    assert not list(reversals_among(seusens.load(choices, by="dose").conditions))
