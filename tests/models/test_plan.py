"""Which models a dataset and options lead to, and what is refused."""

import numpy as np
import pandas as pd
import pytest

from seusens.data.load import load
from seusens.errors import InputError
from seusens.model.identification import saturation
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from tests.zoo import design, tables


def plans(dataset, **options):
    return plan_models(dataset, ModelOptions(**options))


def price_list():
    """Holt and Laury's ten rows."""
    rows = [
        (row, f"{side}{row}", prize, p)
        for row in range(1, 11)
        for side, prizes in (("A", (2, 1.6)), ("B", (3.85, 0.1)))
        for prize, p in zip(prizes, (row / 10, 1 - row / 10), strict=True)
    ]
    table = pd.DataFrame(rows, columns=["trial", "alternative", "outcome", "p"])
    return load(table.iloc[::2, :2], lotteries=table.iloc[:, 1:], require_answers=False)


@pytest.mark.parametrize(
    ("name", "prior"),
    [("m_0", "lognormal(0,1)"), ("m_01", "lognormal(3,0.75)"), ("m_02", "lognormal(3.5,0.75)")],
)
def test_a_published_model_is_exactly_that(name, prior):
    dataset = design("features", subjects=3)
    (plan,) = plans(dataset, model=name, consequences=3)
    assert (str(plan.spec.alpha_prior), plan.adjusted, plan.spec.subjects) == (prior, (), False)
    assert np.array_equal(plan.plain[0].conditions[0].features, dataset.conditions[0].features)


def test_the_units_of_features_do_not_reach_the_default_model():
    t = tables()
    changed = t["features"].assign(x=lambda f: 1000 * f.x + 7, y=lambda f: f.y / 50, constant=3.0)
    first, second = (
        plans(load(t["choices"], features=f, require_answers=False), consequences=3)[0]
        .plain[0]
        .conditions[0]
        .features
        for f in (t["features"], changed)
    )
    assert second == pytest.approx(np.column_stack([first, np.zeros(len(first))]))
    assert (first**2).sum(axis=1).mean() == pytest.approx(1)


def test_adjustments_are_those_that_the_design_can_inform():
    t = tables(repeats=1, problems=6)
    bare = load(t["choices"].drop(columns="position"), lotteries=t["lotteries"], require_answers=False)
    assert plans(bare)[0].adjusted[0].spec.adjustments == ("lapse",)
    assert plans(design("bounds"))[0].adjusted[0].spec.adjustments == (
        "lapse",
        "position",
        "repetition",
        "ambiguity",
    )


def test_features_beside_lotteries_give_two_plans_with_the_anchored_first():
    t = tables()
    dataset = load(t["choices"], features=t["features"], lotteries=t["lotteries"], require_answers=False)
    assert [plan.spec.beliefs for plan in plans(dataset)] == ["stated", "inferred"]


def test_the_default_utility_suits_the_prizes():
    assert plans(design("lotteries", prizes=range(6)))[0].spec.utility == "ordered"
    assert plans(design("lotteries", prizes=range(7)))[0].spec.utility == "crra"


def test_one_price_list_cannot_identify_free_utilities():
    with pytest.raises(InputError, match=r"3 unknowns.*only 2 combinations.*utility=.crra"):
        plans(price_list(), utility="ordered")
    (plan,) = plans(price_list())
    assert plan.spec.utility == "crra"
    assert "simpler utility" in plan.notes[0]
    assert plan.limits["simpler_utility"] in plan.notes


@pytest.mark.parametrize(("alternatives", "saturated"), [(7, True), (8, False)])
def test_saturation_is_rank_times_contrasts_against_alternatives(alternatives, saturated):
    (plan,) = plans(design("features", alternatives=alternatives, problems=30), consequences=3)
    assert saturation(plan.plain[0].rules[0]).saturated == saturated


def test_one_poor_condition_does_not_change_the_others_utility():
    t = tables(conditions=2)
    few = t["choices"].query("dose == 0 or problem == 0").groupby(["dose", "trial"]).head(2)
    with pytest.raises(InputError, match=r"Condition '0\.5' cannot identify α"):
        plans(load(few, lotteries=t["lotteries"], by="dose", require_answers=False))


def test_features_that_never_differ_are_refused():
    t = tables()
    same = load(t["choices"], features=t["features"].assign(x=1, y=2, z=3), require_answers=False)
    with pytest.raises(InputError, match="same features"):
        plans(same, consequences=3)


@pytest.mark.parametrize("formula", ["center(dose)", "scale(dose)", "poly(dose, 1)", "DOSE", "I(`dose` + 1)"])
def test_a_formula_finds_its_column(formula):
    regression = plans(design("lotteries", conditions=3), formula=formula)[0].spec.regression
    assert regression.matrix[:, 1] == pytest.approx(np.array([-1, 0, 1]) * 1.5**0.5)


def test_a_covariates_units_do_not_move_its_prior():
    dataset = design("lotteries", conditions=4)
    small, large = (plans(dataset, formula=f)[0].spec.regression for f in ("dose", "I(1000 * dose + 5)"))
    assert small.matrix == pytest.approx(large.matrix)
    gamma = np.array([0.3, -1.2])
    assert small.matrix @ gamma == pytest.approx(
        np.polyval((small.to_user_units @ gamma)[::-1], [0, 0.5, 1, 1.5])
    )


@pytest.mark.parametrize(
    ("beliefs", "options", "message"),
    [
        ("features", {}, "needs consequences=K"),
        ("features", {"consequences": 1}, "from 2 to"),
        ("features", {"model": "m_9"}, "Unknown model=.m_9"),
        ("features", {"model": "m_03", "consequences": 3}, "`concentration`"),
        ("features", {"model": "m_1", "consequences": 3}, "two kinds of alternative"),
        ("features", {"consequences": 3, "utility": "crra"}, "needs a lottery"),
        ("features", {"consequences": 3, "alpha_prior": "gamma(2,1)"}, "must be lognormal"),
        ("features", {"consequences": 3, "alpha_prior": "lognormal(3,0)"}, "sd above 0"),
        ("lotteries", {"model": "m_0"}, "needs `features`"),
        ("lotteries", {"adjust": "ambiguity"}, "bounds on the probabilities"),
        ("lotteries", {"utility": "ordered", "loss_aversion": True}, "free already"),
        ("lotteries", {"formula": "dose + I(2 * dose)"}, "cannot tell"),
        ("lotteries", {"formula": "log(dose)"}, "not a finite number"),
        ("lotteries", {"formula": "height"}, "`by` must name it"),
        ("lotteries", {"formula": "dose + open('x')"}, "allows arithmetic"),
        ("lotteries", {"adjust": "lapse,ambiguity"}, "bounds on the probabilities"),
        ("lotteries", {"formula": "y ~ dose"}, "on its left"),
    ],
)
def test_options_that_do_not_fit_are_refused_by_name(beliefs, options, message):
    with pytest.raises(InputError, match=message):
        plans(design(beliefs, conditions=3), **options)
