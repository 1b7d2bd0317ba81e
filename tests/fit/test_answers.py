"""What `fit` answers for published data and for choosers of known kinds."""

import json

import numpy as np
import pytest

import seusens
from benchmarks.synthetic import UTILITIES, lottery_study
from tests.zoo import tables


def codes(result):
    return {finding["code"] for finding in result.summary["findings"]}


def assert_published(condition, published):
    assert condition["n_choices"] == published["n_choices"]
    assert condition["alpha"]["median"] == pytest.approx(published["median"], rel=0.05)
    assert [condition["alpha"][q] for q in ("q05", "q95")] == pytest.approx(
        [published["q05"], published["q95"]], rel=0.1
    )


def test_the_published_temperature_study(shared):
    folder = shared / "studies" / "gpt4o_insurance"
    published = json.loads((folder / "published.json").read_text())
    result = seusens.fit(
        folder / "choices.csv",
        features=folder / "features.csv",
        by="temperature",
        consequences=3,
        model="m_01",
    )
    for condition in result.summary["conditions"]:
        assert_published(condition, published["conditions"][condition["label"]])
        assert "adjusted" not in condition
    trend = result.summary["trend"]
    assert trend["slope"]["median"] == pytest.approx(published["slope"]["median"], abs=2)
    assert trend["p_negative"] == pytest.approx(published["slope"]["p_negative"], abs=0.01)
    assert trend["p_monotone_decreasing"] == pytest.approx(published["p_monotone_decreasing"], abs=0.03)
    assert "saturated" in codes(result)


def test_published_stan_json(shared):
    folder = shared / "studies" / "gpt4o_ellsberg"
    result = seusens.fit([folder / "stan_json" / "stan_data_T1_5.json"], labels="1.5", model="m_02")
    assert_published(
        result.summary["conditions"][0],
        json.loads((folder / "published.json").read_text())["conditions"]["1.5"],
    )


def test_anchored_alpha_and_ambiguity_of_the_ellsberg_study(shared):
    folder = shared / "studies" / "gpt4o_ellsberg"
    result = seusens.fit(
        folder / "choices.csv", lotteries=folder / "lotteries.csv", by="temperature", adjust="ambiguity"
    )
    conditions = result.summary["conditions"]
    assert [c["alpha"]["median"] for c in conditions] == pytest.approx([22, 16, 13, 15, 10], rel=0.1)
    ambiguity = [c["adjusted"]["ambiguity"]["median"] for c in conditions]
    assert ambiguity == pytest.approx([0.58, 0.94, 1.15, 0.98, 1.18], abs=0.1)


def test_blands_posterior_under_his_priors(shared):
    """His coefficient is normal(0, 1) on prizes that span 1.8."""
    priors = {"alpha_prior": "lognormal(0,5)", "utility": "cara", "utility_prior": "normal(0,1.8)"}
    result = seusens.fit(shared / "cases" / "choices" / "bland_3prize.csv", adjust=False, **priors)
    (condition,) = result.summary["conditions"]
    assert_published(condition, {"n_choices": 80, "median": 35.01, "q05": 20.16, "q95": 52.96})
    assert condition["utilities"][1] == pytest.approx(0.595, abs=0.01)


def test_a_careless_biased_repeating_chooser_is_seen_through():
    faults = {"lapse": 0.1, "position": 1.0, "copying": 0.7}
    choices, lotteries = lottery_study(np.random.default_rng(0), alpha=25, problems=600, **faults)
    result = seusens.fit(choices, lotteries=lotteries)
    (plain,) = result.summary["conditions"]
    adjusted = plain["adjusted"]
    for name, truth in {"alpha": 25, "lapse": 0.1, "position": 1, "repetition": 0.7}.items():
        found = adjusted[name]
        assert abs(found["median"] - truth) < found["q95"] - found["q05"], name  # 3.3 sd
    assert adjusted["utilities"] == pytest.approx(UTILITIES, abs=0.06)
    assert plain["alpha"]["q95"] < 20
    assert {"position", "repeats"} <= {check["name"] for check in plain["checks"] if not check["passed"]}
    assert (result.summary["leading"], result.passed) == ("adjusted", True)
    equivalent = adjusted["alternatives"][0]
    expected = np.interp(equivalent["eta"]["median"], adjusted["utilities"], [0, 10, 25, 50])
    assert equivalent["certainty_equivalent"]["median"] == pytest.approx(expected, rel=0.03)


def test_subjects_are_estimated_one_by_one_unless_pooled():
    rng = np.random.default_rng(1)
    choices, lotteries = lottery_study(rng, subjects=8, problems=80, repeats=1, alpha=30)
    guessing = choices.subject == 0
    choices.loc[guessing, "chosen"] = (choices.position == choices.problem % 3 + 1)[guessing].astype(int)
    (condition,) = seusens.fit(choices, lotteries=lotteries, adjust=False).summary["conditions"]
    guesser, *others = (each["alpha"] for each in condition["subjects"]["individuals"])
    assert guesser["q95"] < min(each["q05"] for each in others)
    assert (
        "subjects"
        not in seusens.fit(choices, lotteries=lotteries, adjust=False, pool=True).summary["conditions"][0]
    )


def test_a_regression_recovers_its_slope_in_the_covariates_units():
    import pandas as pd

    parts = [
        lottery_study(np.random.default_rng(2), alpha=40 * np.exp(-0.02 * dose), problems=200)
        for dose in (0, 30, 60, 90)
    ]
    choices = pd.concat([part[0].assign(dose=30 * i) for i, part in enumerate(parts)])
    result = seusens.fit(choices, lotteries=parts[0][1], formula="dose", adjust=False)
    intercept, slope = result.summary["trend"]["regression"]["coefficients"]
    assert (slope["direction"], result.summary["trend"]["direction"]) == ("down", "down")
    assert abs(slope["median"] + 0.02) < slope["q95"] - slope["q05"] < 0.015
    assert abs(intercept["median"] - np.log(40)) < intercept["q95"] - intercept["q05"]
    assert result.to_arviz()["posterior"]["alpha"].dims == ("chain", "draw", "condition")


@pytest.mark.parametrize(
    ("sizes", "options", "expected"),
    [
        ({"alpha": 1e6}, {}, {"unbounded"}),
        ({"alpha": 20}, {}, set()),
        (
            {"alpha": 20, "problems": 3, "repeats": 1},
            {"alpha_prior": "lognormal(3,0.3)"},
            {"prior_dominated"},
        ),
        ({"alpha": 60, "problems": 40}, {"alpha_prior": "lognormal(0,0.5)"}, {"prior_dominated"}),
    ],
)
def test_findings_say_when_alpha_is_the_priors(sizes, options, expected):
    choices, lotteries = lottery_study(np.random.default_rng(3), **sizes)
    result = seusens.fit(choices, lotteries=lotteries, adjust=False, utility="ordered", **options)
    watched = {"prior_dominated", "saturated"} | ({"unbounded"} if "problems" not in sizes else set())
    assert codes(result) & watched == expected


def test_a_joint_fit_gives_a_perfect_condition_only_a_lower_limit(tmp_path):
    import pandas as pd

    alphas = {("small", 0): 1e6, ("small", 1): 10, ("big", 0): 60, ("big", 1): 30}
    parts = {key: lottery_study(np.random.default_rng(2), alpha=alpha) for key, alpha in alphas.items()}
    choices = pd.concat([part[0].assign(model=model, dose=dose) for (model, dose), part in parts.items()])
    lotteries = parts["big", 0][1]
    result = seusens.fit(choices, lotteries=lotteries, formula="dose * model", adjust=False, out=tmp_path)
    limited = [c["covariates"] for c in result.summary["conditions"] if c["alpha"]["unbounded"]]
    assert limited == [{"dose": 0, "model": "small"}]
    assert "unbounded" in codes(result)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "dose × model “big” against “small”" in page
    assert "By dose, where model = big" in page


def test_the_first_name_in_the_alphabet_scores_high_only_on_inferred_beliefs():
    t = tables(alternatives=7, problems=40)
    choices = t["choices"].assign(
        chosen=lambda c: c.alternative == c.groupby("trial").alternative.transform("min")
    )
    summary = seusens.fit(choices, features=t["features"], lotteries=t["lotteries"], adjust=False).summary
    anchored, inferred = summary["conditions"][0], summary["inferred"]["conditions"][0]
    assert inferred["alpha"]["q05"] > anchored["alpha"]["q95"]
    assert {"saturated", "unbounded"} <= {finding["code"] for finding in summary["inferred"]["findings"]}
    assert not anchored["verdict"]["seu_sensitive"]
