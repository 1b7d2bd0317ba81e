"""The range of utility that α is measured in, and the curves that it is measured on."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import seusens
from seusens.errors import InputError
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.model.utility import utilities
from seusens.planning.power.planned import open_planned
from seusens.progress import silent
from tests import people
from tests.zoo import design

TRIALS = people.answered(people.gambles(40, 0), np.random.default_rng(0), alpha=20)
AMOUNTS = ["A_x1", "A_x2", "B_x1", "B_x2"]
CHOOSER = {"alpha": np.array([12.0]), "rho": np.array([0.6])}


def at_stakes(*factors):
    scaled = (TRIALS.assign(stakes=k, **{name: TRIALS[name] * k for name in AMOUNTS}) for k in factors)
    return seusens.load(pd.concat(scaled), by="stakes")


def chances_of_a(dataset, **options):
    (plan,) = plan_models(dataset, ModelOptions(adjust=False, **options))
    return [rule.probabilities(CHOOSER)[0, :, 0] for model in plan.plain for rule in model.rules]


def gaps():
    def value(side):
        return sum(TRIALS[f"{side}_p{k}"] * TRIALS[f"{side}_x{k}"] ** 0.6 for k in (1, 2))

    return (value("A") - value("B")).to_numpy()


@pytest.mark.parametrize("options", [{}, {"formula": "stakes"}])
def test_by_default_the_same_answers_at_other_stakes_mean_the_same_alpha(options):
    for found in chances_of_a(at_stakes(1, 20), **options):
        assert found == pytest.approx(expit(12 * gaps() / 100**0.6))


def test_a_shared_scale_is_that_of_the_highest_stakes():
    low, high = chances_of_a(at_stakes(1, 20), scale="shared")
    assert low == pytest.approx(expit(12 * gaps() / 2000**0.6))
    assert high == pytest.approx(expit(12 * gaps() / 100**0.6))


def test_conditions_with_all_but_the_same_prizes_keep_one_range():
    (plan,) = plan_models(at_stakes(1, 1.05), ModelOptions())
    assert plan.scale == "shared"
    assert [model.rules[0].prizes[-1] for model in plan.plain] == [105, 105]


def with_three_prizes(stakes, middle=50):
    p = np.linspace(0.1, 0.9, 9)
    risky = {"A_x1": 100 * stakes, "A_p1": p, "A_x2": 0, "A_p2": 1 - p}
    safe = {"B_x1": 50 * stakes, "B_p1": p[::-1] ** 2, "B_x2": middle * stakes, "B_p2": 1 - p[::-1] ** 2}
    return pd.DataFrame(risky | safe).assign(stakes=stakes, choice="A")


@pytest.mark.parametrize("within", [False, True])
def test_power_plans_on_the_first_conditions_own_prizes(within):
    trials = pd.concat([with_three_prizes(1), with_three_prizes(20)])
    planned = open_planned(trials, None, {"by": "stakes"}, 0, silent)
    models = planned.model(planned.size), *planned.plan(planned.size, np.array([0, 1]), within).plain
    assert {tuple(model.rules[0].prizes) for model in models} == {(0, 50, 100)}


def test_one_list_of_utilities_cannot_serve_three_prizes_and_four():
    trials = pd.concat([with_three_prizes(1), with_three_prizes(20, middle=20)])
    with pytest.raises(InputError, match="different numbers of prizes"):
        seusens.simulate(trials, by="stakes", utility="ordered", utilities=[0, 0.7, 1])


def test_a_menus_scale_is_wilcoxs_contextual_utility():
    (found,) = chances_of_a(at_stakes(1), scale="menu")
    worth = TRIALS[AMOUNTS].to_numpy() ** 0.6
    assert found == pytest.approx(expit(12 * gaps() / np.ptp(worth, axis=1)))


def test_a_menus_scale_needs_stated_probabilities():
    with pytest.raises(InputError, match="needs a lottery"):
        plan_models(design("features"), ModelOptions(scale="menu", consequences=3))


@pytest.mark.parametrize(("rho", "curve"), [(-0.5, lambda x: -(x**-0.5)), (0, np.log), (0.5, np.sqrt)])
def test_crra_of_positive_prizes_goes_beyond_the_logarithm(rho, curve):
    prizes = np.array([1.0, 3, 8, 20])
    (plan,) = plan_models(design("lotteries", prizes=prizes), ModelOptions(utility="crra"))
    assert plan.plain[0].parameters["rho"].support.fault(np.array([rho])) is None
    found = utilities(plan.spec, {"rho": np.array([rho], float)}, prizes)[0]
    assert found == pytest.approx((curve(prizes) - curve(1.0)) / (curve(20.0) - curve(1.0)), abs=1e-6)


@pytest.mark.parametrize(("prizes", "prior"), [((0, 3, 8), None), ((1, 3, 8), "lognormal(0,0.5)")])
def test_rho_stays_positive_with_a_prize_of_0_or_a_lognormal_prior(prizes, prior):
    (plan,) = plan_models(
        design("lotteries", prizes=prizes), ModelOptions(utility="crra", utility_prior=prior)
    )
    assert plan.plain[0].draw_prior(np.random.default_rng(0), 1000)["rho"].min() > 0
