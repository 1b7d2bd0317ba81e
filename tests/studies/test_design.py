import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import seusens
from seusens.errors import InputError
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.planning.design.information import Neighbourhood

WILDCATTER = Path(__file__).parents[2] / "examples/exact/wildcatter.toml"
TRADE_OFFS = pd.DataFrame(
    [(f"win {x}", o, p) for x in (10, 20, 30, 40) for o, p in ((x, 9 / x), (0, 1 - 9 / x))],
    columns=["alternative", "outcome", "p"],
)


def menus_of(design):
    return design.choices.groupby("problem")["alternative"].agg(frozenset)


def chances(design):
    return design.lotteries.pivot(index="alternative", columns="outcome", values="p").fillna(0)


@pytest.mark.parametrize("size", [2, 3, 5])
def test_every_option_has_every_position_equally_often(size):
    design = seusens.design(menu_size=size, problems=12, repeats=2 * size, catch=0, seed=size)
    shown = design.choices.groupby(["problem", "alternative", "position"]).size()
    assert len(shown) == 12 * size * size
    assert set(shown) == {2}
    assert menus_of(design).nunique() == 12


def test_without_repeats_the_best_option_and_each_alternative_are_spread_over_positions():
    design = seusens.design(
        prizes=[0, 37, 101], alternatives=12, menu_size=3, problems=120, repeats=1, catch=0
    )
    trials, table = design.choices, chances(design)
    value = trials["alternative"].map(table @ table.columns.to_numpy())
    best = trials.loc[value.groupby(trials["trial"]).idxmax(), "position"].value_counts()
    assert np.ptp(best) <= 4  # shuffling gives about 10
    by_alternative = pd.crosstab(trials["alternative"], trials["position"])
    assert np.ptp(by_alternative.to_numpy(), axis=1).max() <= 2
    assert np.ptp(by_alternative.sum(axis=1)) <= 3


def test_more_repeats_keep_the_earlier_trials():
    few, more = (seusens.design(problems=9, menu_size=(2, 4), repeats=n).choices for n in (2, 5))
    pd.testing.assert_frame_equal(few, more.iloc[: len(few)])


def test_every_possible_menu_can_be_asked_for_and_no_more():
    design = seusens.design(lotteries=TRADE_OFFS, menu_size=[2, 4], problems=11)
    names = set(TRADE_OFFS["alternative"])
    assert set(menus_of(design)) == {
        frozenset(m) for k in (2, 3, 4) for m in itertools.combinations(names, k)
    }
    with pytest.raises(InputError, match="only 11 different menus"):
        seusens.design(lotteries=TRADE_OFFS, menu_size=[2, 4], problems=12)


def test_a_catch_trial_has_an_option_that_is_worse_for_every_utility():
    design = seusens.design(prizes=[-20, 0, 30, 100], catch=6, seed=4)
    below = chances(design).cumsum(axis=1)
    assert len(design.summary["catch"]) == 6
    for problem, worse in design.summary["catch"].items():
        (better,) = menus_of(design)[problem] - {worse}
        gap = below.loc[worse] - below.loc[better]
        assert gap.min() > -1e-9
        assert gap.max() > 0.5


def test_bounds_admit_a_distribution_and_can_all_be_reached():
    lotteries = seusens.design(bounds=True, prizes=range(5), problems=200).lotteries
    totals = lotteries.groupby("alternative")[["p_low", "p_high"]].transform("sum")
    assert 0.3 < (totals["p_low"] < 0.999).mean() < 0.7
    assert (lotteries["p_low"] + totals["p_high"] - lotteries["p_high"] > 1 - 1e-9).all()
    assert (lotteries["p_high"] + totals["p_low"] - lotteries["p_low"] < 1 + 1e-9).all()


def test_a_network_gives_its_situations_with_their_expected_utilities():
    design = seusens.design(network=WILDCATTER, decisions="Test", catch=0)
    table = chances(design)
    assert sorted(table @ table.columns.to_numpy()) == pytest.approx([20, 22.5])  # Raiffa's figures
    assert design.key.query("best")["action"].tolist() == ["yes"]


def test_information_about_log_alpha_is_the_logistic_closed_form():
    design = seusens.design(problems=8, repeats=1, catch=0)
    dataset = seusens.load(design.choices, lotteries=design.lotteries, require_answers=False)
    (model,) = plan_models(dataset, ModelOptions(utility="linear"))[0].plain
    scores = Neighbourhood.of(model, {"alpha": np.array([7.0])}).scores(model.rules[0])
    value = design.choices["alternative"].map(chances(design) @ [0, 0.5, 1]).to_numpy()
    x = 7 * (value[::2] - value[1::2])
    assert (scores[0] ** 2).sum(axis=1) / 1.5**2 == pytest.approx(x**2 * expit(x) * expit(-x), 1e-3, 1e-8)


@pytest.mark.parametrize("alpha", [8, 30])
def test_optimised_pairs_are_nearly_as_good_as_the_best_mix_of_two_gaps(alpha):
    def variance(gaps):
        """Of log α, with a lapse rate of 6% that is unknown too, from the closed form of the information."""
        x = alpha * np.asarray(gaps)
        p = 0.03 + 0.94 * expit(x)
        slopes = np.array([0.94 * x * expit(x) * expit(-x), 0.5 - expit(x)])
        return np.linalg.inv(slopes / (p * (1 - p)) @ slopes.T + np.diag([1.5**-2, 0.09**-2]))[0, 0]

    design = seusens.design(prizes=[0, 1], optimise="alpha", alpha=alpha, problems=100, catch=0, repeats=1)
    value = design.choices["alternative"].map(chances(design)[1]).to_numpy()
    best = min(
        variance([gap] * n + [1] * (100 - n)) for gap in np.arange(1, 50) / 100 for n in range(50, 101, 5)
    )
    assert variance(value[::2] - value[1::2]) < 1.15 * best


def test_menus_for_utilities_trade_risk_and_those_for_ambiguity_offer_bounds():
    design = seusens.design(optimise="utilities", problems=20, catch=0, repeats=1)
    below = chances(design).cumsum(axis=1).loc[design.choices["alternative"]].to_numpy()
    gaps = below[::2] - below[1::2]
    assert (gaps[:, 0] * gaps[:, 1] < 0).mean() >= 0.8
    design = seusens.design(optimise="ambiguity", bounds=True, problems=20, catch=0)
    vague = set(design.lotteries.query("p_low < p_high")["alternative"])
    assert all(menu & vague for menu in menus_of(design))


def test_menus_for_weighting_say_far_more_of_it_than_random_ones():
    found = seusens.design(optimise="weighting", problems=30, catch=0).summary["optimised"]
    assert found["width"] < 0.6 * found["random_width"]


def test_saved_tables_are_read_by_fit_whatever_the_names(tmp_path):
    (tmp_path / "mine.csv").write_text("Alternative;Outcome;P\n=1+1;10;0,5\n=1+1;0;0,5\nsûr;4;1\n007;3;1\n")
    seusens.design(lotteries=tmp_path / "mine.csv", out=tmp_path / "d")
    assert "\n=" not in (tmp_path / "d/lotteries.csv").read_text()
    read = seusens.load(
        tmp_path / "d/design.csv", lotteries=tmp_path / "d/lotteries.csv", require_answers=False
    )
    assert sorted(read.conditions[0].alternatives) == ["007", "=1+1", "sûr"]


def test_the_users_own_tables_are_never_replaced(tmp_path):
    TRADE_OFFS.to_csv(tmp_path / "lotteries.csv", index=False)
    with pytest.raises(InputError, match="would be lost"):
        seusens.design(out=tmp_path)
    seusens.design(out=tmp_path / "d")
    with pytest.raises(InputError, match="would replace"):
        seusens.design(lotteries=tmp_path / "d/lotteries.csv", problems=2, out=tmp_path / "d")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"problem": 3}, "Did you mean 'problems'"),
        ({"lotteries": TRADE_OFFS, "bounds": True}, "bounds has no effect with your own lotteries"),
        ({"lotteries": TRADE_OFFS, "problems": 3, "catch": 1}, "only 0 pairs"),
        ({"lotteries": TRADE_OFFS, "menu_size": 5}, "there are 4"),
        ({"alpha": 10}, "no effect without optimise"),
        ({"optimise": "ambiguity"}, "set bounds"),
        ({"optimise": "utilities", "prizes": [0, 1]}, "three or more prizes"),
        ({"prizes": [0, 1], "alternatives": 102}, "only 101 lotteries"),
        ({"problems": 20_000, "repeats": 1000}, "limit"),
        (
            {"texts": pd.DataFrame({"alternative": ["a", "b"], "text": ["x", "y"]}), "optimise": "alpha"},
            "needs a lottery",
        ),
    ],
)
def test_a_design_that_cannot_be_made_is_refused_by_its_cause(keys, cause):
    with pytest.raises(InputError, match=cause):
        seusens.design(**keys)
