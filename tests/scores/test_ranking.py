"""`compare` on choosers whose order is known."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import seusens
from benchmarks.scored_choosers import PRIZES, Population, answers
from seusens.cli.main import app
from seusens.comparing.ranking import rank_choosers
from seusens.comparing.scales import Scale
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.results.saving import read_summary
from tests.people import gambles
from tests.ppc.planted import weighted
from tests.summary_types import assert_typed

QUICK = {"utility": "linear", "jobs": 1, "draws": 300}
STEADY, CARELESS = Population(25, rho=1), Population(150, rho=1, lapse=0.35)


@pytest.fixture(scope="module")
def board():
    """`gives-up` has the answers of `steady`, but for the close calls."""
    choices, lotteries = answers(np.random.default_rng(0), {"steady": STEADY, "careless": CARELESS}, 200)
    value = (lotteries["outcome"] * lotteries["p"]).groupby(lotteries["alternative"]).sum().to_numpy()
    close = np.abs(value[::2] - value[1::2]) < 8
    skipper = choices.query("arm == 'steady'").assign(arm="gives-up")
    skipper["chosen"] *= ~close[skipper["problem"]]
    choices = choices.merge(skipper, how="outer").drop(columns="subject")
    return seusens.fit(choices, lotteries=lotteries, by="arm", adjust="lapse", **QUICK)


@pytest.fixture(scope="module")
def never_zero():
    """It takes the least chance of nothing."""
    choices, lotteries = answers(np.random.default_rng(0), {"a": STEADY}, 100)
    risk = choices["alternative"].map(lotteries.query("outcome == 0").set_index("alternative")["p"])
    choices["chosen"] = risk.groupby(choices["trial"]).rank(method="first") == 1
    return seusens.fit(choices.drop(columns="arm"), lotteries=lotteries, adjust=False, jobs=1, draws=300)


def ranking(runs, rank_by=None):
    (found,) = rank_choosers(runs, rank_by, None, 0)["rankings"]
    return found, {row["condition"]: row for row in found["choosers"]}


def test_the_careless_rank_last_and_skipping_close_calls_earns_nothing(board, tmp_path):
    board.save(tmp_path / "run")
    result = CliRunner().invoke(app, ["compare", str(tmp_path / "run"), "--out", str(tmp_path / "out")])
    summary = read_summary(tmp_path / "out")
    assert_typed(summary)
    rows = {row["condition"]: row for row in summary["rankings"][0]["choosers"]}
    assert (rows["careless"]["rank_q05"], rows["careless"]["rank"]) == (3, 3)
    assert rows["careless"]["lost_utility"]["lapse"]["median"] == pytest.approx(0.35, abs=0.15)
    steady, skipper = rows["steady"], rows["gives-up"]
    assert skipper["scores"]["captured"]["median"] > steady["scores"]["captured"]["median"]
    assert skipper["ranked_score"]["median"] == pytest.approx(steady["ranked_score"]["median"])
    assert {label: row["scores"] for label, row in rows.items()} == {
        condition["label"]: condition["scores"] for condition in board.summary["conditions"]
    }
    for text in (result.output, (tmp_path / "out" / "report.html").read_text("utf-8")):
        assert "The rate differs between conditions" in text
        assert "Where each loses utility" in text


@pytest.mark.parametrize("released", [False, True])
def test_a_rule_that_ignores_amounts_has_a_rank_only_by_expected_value(released, never_zero):
    summary = copy.deepcopy(never_zero.summary)
    if released:
        summary["findings"] = []
        del summary["conditions"][0]["scores"]
    runs = {"run": replace(never_zero, summary=summary)}
    for rank_by, ranked in (("captured", 0), ("alpha", 0), ("ev_captured", 1)):
        found = ranking(runs, rank_by)[0]
        assert (len(found["choosers"]), len(found["unranked"])) == (ranked, 1 - ranked)


def test_a_run_that_was_saved_without_scores_is_scored_from_its_answers(board):
    summary = copy.deepcopy(board.summary)
    saved = {each["label"]: each.pop("scores")["captured"]["median"] for each in summary["conditions"]}
    rows = ranking({"run": replace(board, summary=summary)})[1]
    assert {label: row["scores"]["captured"]["median"] for label, row in rows.items()} == pytest.approx(saved)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"rank_by": "p_best"}, "takes one of"), ({"rank_by": "standard_captured"}, "needs")],
)
def test_a_bad_ranking_names_its_cause(board, options, cause):
    with pytest.raises(seusens.InputError, match=cause):
        seusens.compare(board, **options)


def test_two_runs_get_one_contrast_over_their_conditions_however_they_name_their_problems():
    arms = {
        f"{who}{dose}": Population(alpha / dose, rho=1)
        for who, alpha in (("a", 30), ("b", 10))
        for dose in (1, 2)
    }
    choices, lotteries = answers(np.random.default_rng(0), arms, 100)
    choices = choices.assign(who=choices["arm"].str[0], dose=choices["arm"].str[1]).drop(
        columns=["arm", "subject"]
    )
    renamed = choices.query("who == 'b'").assign(problem=lambda c: 99 - c["problem"])
    runs = {
        who: seusens.fit(table.drop(columns="who"), lotteries=lotteries, by="dose", adjust=False, **QUICK)
        for who, table in (("b", renamed), ("a", choices.query("who == 'a'")))
    }
    found = ranking(runs)[0]
    (overall,) = found["overall"]
    means = {who: run.scores().query("score == 'captured'")["median"].mean() for who, run in runs.items()}
    assert (overall["a"], overall["b"], overall["direction"]) == ("a", "b", "up")
    assert overall["median"] == pytest.approx(means["a"] - means["b"])
    assert found["cautions"] == []
    (overall,) = ranking(runs, "alpha")[0]["overall"]
    assert np.exp(overall["median"]) == pytest.approx(3, rel=0.5)


def scale_of(stakes, **options):
    choices, lotteries = answers(np.random.default_rng(0), dict.fromkeys(stakes, STEADY), 10)
    lotteries = lotteries.merge(choices[["arm"]].drop_duplicates(), how="cross")
    lotteries["outcome"] *= lotteries["arm"]
    dataset = seusens.load(choices, lotteries=lotteries, by="arm")
    (plan,) = plan_models(dataset, ModelOptions(utility="linear", **options))
    return Scale.of([rule for model in plan.plain for rule in model.rules])


def test_alphas_are_comparable_if_their_unit_is_the_same_range_or_each_conditions_own():
    own, shared = scale_of([1, 20]), scale_of([1, 20], scale="shared")
    assert own.differences(scale_of([3])) == shared.differences(scale_of([20])) == []
    assert f"0 to {20 * PRIZES[-1]} against each condition's own" in shared.differences(own)[0]
    assert "each menu's own" in own.differences(scale_of([1], scale="menu"))[0]


def test_theories_name_the_one_that_made_the_answers():
    choices, lotteries = answers(np.random.default_rng(0), {"a": Population(60, rho=1, weighting=0.5)}, 300)
    run = seusens.fit(choices.drop(columns="arm"), lotteries=lotteries, adjust=False, **QUICK)
    found = seusens.compare(run, theories=True, jobs=1)
    assert_typed(found.summary)
    assert found.summary["theories"][0]["best"] == "probability weighting"
    assert set(found.theories()["name"]) == {
        "expected utility",
        "probability weighting",
        "contextual utility",
    }


def test_theories_without_weighting_drop_its_formula():
    rng, asked = np.random.default_rng(0), gambles(150, 0)
    trials = pd.concat([weighted(asked, rng, gamma, alpha=40).assign(arm=gamma) for gamma in (0.5, 0.6)])
    run = seusens.fit(trials, formula="weighting ~ arm", **QUICK)
    whole = seusens.compare(run, theories=True, jobs=1).summary["theories"][0]
    assert whole["models"][0]["name"] == "probability weighting"
    assert len(whole["models"]) == 3
