"""Probability weighting against cumulative prospect theory written out, and when the default model has it."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import seusens
from seusens.errors import InputError
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.sampling.engines import get_engine
from seusens.sampling.posterior import sample_posterior
from tests import people
from tests.zoo import design


def prospect_value(branches, gamma, utility):
    def w(p):
        return math.exp(-((-math.log(p)) ** gamma)) if 1e-9 < p < 1 - 1e-9 else round(p)

    total = 0
    for amount, p in branches:
        further = sum(q for x, q in branches if (x > amount if amount >= 0 else x < amount))
        total += (w(further + p) - w(further)) * utility(amount)
    return total


@pytest.mark.parametrize("prizes", [(1, 3, 8, 20), (-5, -1, 4, 10), (-9, -4, -1, 0), (-5, 0, 4, 10)])
@pytest.mark.parametrize("gamma", [0.4, 1, 1.7])
def test_values_are_those_of_cumulative_prospect_theory(prizes, gamma):
    averse = prizes[0] < 0 < prizes[-1]
    options = ModelOptions(utility="crra", loss_aversion=averse, adjust="weighting")
    (rule,) = plan_models(design("lotteries", prizes=prizes), options)[0].adjusted[0].rules
    values = {"alpha": 1, "rho": 0.7, "loss_aversion": 2, "weighting": gamma}
    eta = rule.eta({name: np.array([value], float) for name, value in values.items()})[0]

    def utility(x):
        return x**0.7 if x >= 0 else -(1 + averse) * (-x) ** 0.7

    lotteries = rule.choices.lotteries
    for own, branches, chances in zip(eta, lotteries.branches, lotteries.p_low, strict=True):
        value = prospect_value(list(zip(lotteries.prizes[branches], chances, strict=True)), gamma, utility)
        worst, best = utility(prizes[0]), utility(prizes[-1])
        assert own == pytest.approx((value - worst) / (best - worst), abs=1e-9)


def coin_flips():
    """A gain or a loss on a fair coin, against nothing. Every γ then gives the same ranking."""
    gain, loss = np.mgrid[10:41:5, 5:21:5].reshape(2, -1)
    sides = {"A_x1": gain, "A_p1": 0.5, "A_x2": -loss, "A_p2": 0.5, "B_x1": 0, "B_p1": 1}
    return seusens.load(pd.DataFrame(sides | {"choice": np.where(gain > 2 * loss, "A", "B")}))


def test_it_is_left_out_where_the_menus_cannot_tell_it_and_the_fit_says_so():
    (plan,) = plan_models(coin_flips(), ModelOptions())
    assert "weighting" not in plan.adjusted[0].spec.adjustments
    assert "cannot tell probability weighting" in plan.limits["weighting_confounded"]
    with pytest.raises(InputError, match="menus that can tell it from the curve"):
        plan_models(coin_flips(), ModelOptions(adjust="weighting"))


def test_it_is_in_the_default_model_where_the_chances_vary():
    trials = people.answered(people.gambles(60, 0), np.random.default_rng(0), alpha=20)
    (plan,) = plan_models(seusens.load(trials), ModelOptions())
    assert "weighting" in plan.adjusted[0].spec.adjustments and not plan.limits


def test_rieskamps_subjects_give_the_reference_fit(shared):
    """Medians and 90% intervals from full NUTS in PyMC, under the same priors."""
    folder, mapping = shared / "cases/choices/rieskamp", Path(__file__).parents[2] / "examples/mappings"
    dataset = seusens.load(
        folder / "Rieskamp_data.txt", mapping=[mapping / "rieskamp.toml", {"join": folder / "problems.csv"}]
    )
    (plan,) = plan_models(dataset, ModelOptions(utility="crra", loss_aversion=True, adjust="weighting"))
    draws = sample_posterior(plan.adjusted[0], get_engine("stanli"), 0).params
    reference = {
        "alpha": [16.1, 20.3, 25.5],
        "rho": [0.82, 0.91, 0.99],
        "loss_aversion": [0.94, 1.09, 1.26],
        "weighting": [0.55, 0.64, 0.74],
    }
    for name, quantiles in reference.items():
        assert np.quantile(draws[name], [0.05, 0.5, 0.95]) == pytest.approx(quantiles, rel=0.04), name
