"""Formulas for any parameter, with covariates of conditions or of subjects."""

import numpy as np
import pandas as pd
import pytest

import seusens
from seusens.errors import InputError
from seusens.model.inputs import read_choices
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.report.fit import contrasts
from tests.people import study
from tests.summary_types import assert_typed
from tests.zoo import design


def planned(trials, by=None, **keywords):
    options = ModelOptions(**keywords)
    return plan_models(read_choices(trials, options, {"by": by}), options)[0]


def people(within=False):
    return study(0, 12, 8, within=within).assign(sex=lambda x: np.where(x.subject % 3, "f", "m"))


@pytest.mark.parametrize(
    ("formula", "within", "by", "conditions"),
    [
        ("rho ~ arm + age", False, None, ["arm"]),
        ("rho ~ AGE + arm + sex", False, None, ["arm"]),
        ("rho ~ sex + arm", True, None, ["arm"]),
        ("rho ~ age", False, None, []),
        ("rho ~ arm + age", False, "sex", ["sex"]),
        ("arm + sex + age", False, None, ["arm"]),
        ("arm * sex", False, None, ["arm", "sex"]),
    ],
)
def test_which_columns_make_conditions(formula, within, by, conditions):
    (model,) = planned(people(within), by, formula=formula, adjust=False).plain
    assert list(model.conditions[0].covariates) == conditions


def test_each_subject_has_the_values_that_the_formulas_give():
    trials = people(within=True)
    plan = planned(trials, formula=["age", "rho ~ arm * age", "lapse ~ age"], adjust="lapse")
    (model,) = plan.adjusted
    params = model.draw_prior(np.random.default_rng(0), 1)
    params["subject_effect"] *= 0
    age = trials.groupby("subject").age.first().to_numpy()[model.subjects.astype(int)]
    in_units = {
        name: each.to_user_units
        @ np.append(model.parameters[name].support.free(params[name]), params[f"{name}_slopes"])
        for name, each in model.spec.regressed.items()
    }
    for treated, rule in enumerate(model.rules):
        own = rule.subject_params(model.for_condition(params, treated))
        a, b, c, d = in_units["rho"]
        assert own["rho"][0] == pytest.approx(np.exp(a + b * treated + c * age + d * treated * age))
        assert own["lapse"][0] == pytest.approx(1 / (1 + np.exp(-np.polyval(in_units["lapse"][::-1], age))))
        slope = (model.spec.regression.to_user_units @ params["gamma"][0])[1]
        assert own["alpha"][0] == pytest.approx(
            params["alpha"][0, treated] * np.exp(slope * (age - age.mean()))
        )


def test_without_a_formula_of_its_own_each_conditions_alpha_has_the_usual_prior():
    (model,) = plan_models(design("lotteries", conditions=3), ModelOptions(formula="rho ~ dose"))[0].plain
    log_alpha = np.log(model.draw_prior(np.random.default_rng(0), 20_000)["alpha"])
    assert log_alpha.mean(axis=0) == pytest.approx(2.5, abs=0.05)
    assert np.cov(log_alpha.T) == pytest.approx(1.5**2 * np.eye(3), abs=0.1)


@pytest.mark.parametrize(
    ("conditions", "keywords", "scatter"),
    [
        (2, {"formula": "dose"}, False),
        (3, {"formula": "C(dose)"}, False),
        (3, {"formula": "dose"}, True),
        (3, {"formula": "dose + age"}, True),
        (2, {"model": "h_m01"}, True),
    ],
)
def test_sigma_is_left_out_only_where_nothing_could_inform_it(conditions, keywords, scatter):
    dataset = design("features", conditions=conditions, subjects=3, between=True)
    (model,) = plan_models(dataset, ModelOptions(consequences=3, **keywords))[0].plain
    assert ("sigma" in model.parameters) == scatter


def test_a_formula_agrees_with_conditions_fitted_apart(shared):
    path = shared / "cases" / "faults" / "meaning" / "formula_two_arms.csv"
    apart, joint = (
        seusens.fit(path, utility="linear", adjust=False, chains=2, jobs=1, **given).summary
        for given in ({"by": "arm"}, {"formula": "arm"})
    )
    ((_, arm), (pair,)) = joint["trend"]["regression"]["coefficients"], apart["trend"]["pairwise"]
    assert arm["direction"] == "down"
    assert np.exp([-arm[q] for q in ("q95", "median", "q05")]) == pytest.approx(
        [pair["ratio"][q] for q in ("q05", "median", "q95")], rel=0.06
    )
    # `power` goes by the pair.
    assert np.exp(-arm["median"]) == pytest.approx(joint["trend"]["pairwise"][0]["ratio"]["median"], rel=1e-4)


def test_risk_attitude_by_age_is_recovered_saved_and_reported(tmp_path):
    trials = study(0, 30, 40, within=False, rho=(0, 0.015))
    result = seusens.fit(trials, formula=["rho ~ age", "age"], adjust=False, draws=300, jobs=1, out=tmp_path)
    saved = seusens.open_run(tmp_path)
    assert_typed(saved.summary)
    (condition,), (_, age) = saved.summary["conditions"], saved.summary["regressions"]["rho"]["coefficients"]
    assert "integration" in condition["diagnostics"]
    assert abs(age["median"] - 0.015) < age["q95"] - age["q05"] < 0.015
    assert "ρ clearly moves with age (up)" in contrasts.trend_sentence(saved.summary)
    assert "log ρ ~ age" in (tmp_path / "report.html").read_text("utf-8")
    drawn = saved.to_arviz()["posterior"]["rho_slopes"].sel(rho_term="age")
    assert float(drawn.median()) == pytest.approx(age["median"])
    (before,), (after,) = result.posteriors, saved.posteriors
    some = [{name: x[:3] for name, x in each.params.items()} for each in (before, after)]
    assert after.model.log_likelihood(some[1]) == pytest.approx(before.model.log_likelihood(some[0]))


def test_simulated_answers_keep_their_subjects_covariates():
    trials = people()
    answers = seusens.simulate(trials, formula="rho ~ age").choices
    assert answers.groupby("subject").age.first().sum() == trials.groupby("subject").age.first().sum()


def test_free_utilities_bend_with_the_frame(shared):
    folder = shared / "cases" / "faults" / "meaning" / "frames"
    given = {"lotteries": folder / "lotteries.csv", "formula": "utilities ~ frame", "adjust": False}
    summary = seusens.fit(folder / "choices.csv", draws=300, jobs=1, **given).summary
    _, frame = summary["regressions"]["utilities"]["coefficients"]
    assert frame["prize"] == 50
    assert frame["median"] == pytest.approx(2 * np.log(0.15 / 0.85), abs=0.5)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"formula": "greed ~ arm"}, "Choose from alpha, utilities, rho"),
        ({"formula": ["rho ~ arm", "ρ ~ age"]}, "twice for rho"),
        ({"formula": "rho ~ arm", "utility": "linear"}, "its utility is linear"),
        ({"formula": "lapse ~ arm", "adjust": False}, "leaves it out"),
        ({"formula": "ambiguity ~ arm"}, "needs bounds"),
        ({"formula": "rho ~ arm", "model": "h_m01"}, "regresses only α"),
        ({"formula": "rho ~ arm", "by": "sex"}, "not one value for each subject"),
        ({"formula": "rho ~ age", "by": "arm", "pool": True}, "A covariate of subjects needs"),
    ],
)
def test_a_formula_that_cannot_be_fitted_is_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        planned(people(within=True), **keywords)


@pytest.mark.parametrize(("age", "message"), [("twenty", "have numbers there"), (pd.NA, "needs a value")])
def test_an_age_that_is_not_a_number_is_refused(age, message):
    trials = people().astype({"age": object})
    trials.loc[trials.subject == 3, "age"] = age
    with pytest.raises(InputError, match=message):
        planned(trials, formula="rho ~ age")
