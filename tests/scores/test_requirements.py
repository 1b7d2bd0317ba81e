import json

import numpy as np
import pytest
from typer.testing import CliRunner

import seusens
from benchmarks.scored_choosers import Population, answers
from seusens.analysis import analyse
from seusens.analysis.scores import Scoring, parse_requirements
from seusens.cli.main import app
from tests.scores.test_counting import LOTTERIES, long
from tests.summary_types import assert_typed
from tests.zoo import tables

SCORE = {"median": 0.92, "q05": 0.9, "q95": 0.95}


@pytest.mark.parametrize(
    ("text", "passed"),
    [
        ("captured>=0.9", True),
        ("captured>0.9", False),
        (" Captured ≥ 90 %", True),
        ("captured>=.91", False),
        ("captured<=0.95", True),
        ("captured<94%", False),
        ("captured>-0.5", True),
        ("dominated<1", False),
    ],
)
def test_the_whole_interval_must_meet_the_bound(text, passed):
    (requirement,) = parse_requirements(text)
    assert requirement.judge({"all": {"captured": SCORE}})["passed"] is passed


def test_another_command_can_require_scores_of_its_own():
    (requirement,) = parse_requirements(["risk>=0.5"], ["risk"])
    outcome = requirement.judge({"a": {"risk": SCORE}, "b": {"risk": SCORE | {"q05": 0.4}}})
    assert outcome["failing"] == ["b"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"require": "captured"}, "keep the quotes"),
        ({"require": "captured=0.9"}, "a sign and a number"),
        ({"require": "captured>=nan"}, "a sign and a number"),
        ({"require": 0.9}, "a sign and a number"),
        ({"require": "alpha>=0.9"}, "one of the scores"),
        ({"require": "captured>=90"}, "90%"),
        ({"require": "standard_captured>=0.9"}, "needs `standard`"),
        ({"require": ["captured>0", "dominated<0.1"]}, "stochastically dominated option"),
        ({"standard": "cubic"}, "'crra:0.5'"),
        ({"standard": []}, "'crra:0.5'"),
        ({"standard": "crra:nan"}, "exponent from"),
        ({"standard": "crra:0"}, "not positive"),
        ({"standard": "0,1"}, "there are 3 prizes"),
        ({"standard": "0,1,0.5"}, "rise with the prize"),
        ({"standard": "1,1,1"}, "rise with the prize"),
    ],
)
def test_what_cannot_be_scored_is_refused_before_sampling(options, cause, monkeypatch):
    monkeypatch.setattr(analyse, "sample_all", None)
    choices = long({"sure": 1, "coin": 0}, {"sure": 0, "tie": 1})
    with pytest.raises(seusens.InputError, match=cause):
        seusens.fit(choices, lotteries=LOTTERIES, utility="linear", **options)


@pytest.mark.parametrize("options", [{"require": "captured>0.5"}, {"standard": "linear"}])
def test_inferred_beliefs_have_no_captured(options, monkeypatch):
    monkeypatch.setattr(analyse, "sample_all", None)
    made = tables()
    choices = made["choices"].assign(chosen=lambda c: c["position"] == 1).drop(columns="dose")
    with pytest.raises(seusens.InputError, match="stated probabilities"):
        seusens.fit(choices, features=made["features"], consequences=3, **options)


def test_a_study_refuses_a_requirement_before_it_asks_anything(tmp_path):
    plan = {"design": {"problems": 10}}
    with pytest.raises(seusens.InputError, match="there are 3 prizes"):
        seusens.study(plan, tmp_path, chooser=pytest.fail, standard="0,1", require="standard_captured>0.5")


def test_a_requirement_sets_the_exit_status_and_the_results_are_kept(tmp_path):
    arms = {0.0: Population(80, rho=1), 1.0: Population(4, rho=1)}
    for name, table in zip(("c.csv", "l.csv"), answers(np.random.default_rng(0), arms, 80), strict=True):
        table.to_csv(tmp_path / name, index=False)
    flags = f"--by arm --utility linear --no-adjust --jobs 1 --quiet --lotteries {tmp_path / 'l.csv'}".split()
    flags += ["--out", str(tmp_path / "run"), "--require", "answered>90%", "--require", "captured>=0.8"]
    result = CliRunner().invoke(app, ["fit", str(tmp_path / "c.csv"), *flags])
    assert result.exit_code == 1
    assert result.output.startswith("The requirement captured>=0.8 is not met: in '1")

    summary = json.loads((tmp_path / "run" / "summary.json").read_bytes())
    assert_typed(summary)
    assert [outcome["passed"] for outcome in summary["requirements"]] == [True, False]
    sharp, noisy = (condition["scores"]["captured"]["median"] for condition in summary["conditions"])
    slope = summary["score_trends"]["captured"]["slope"]
    assert (slope["median"], slope["direction"]) == (pytest.approx(noisy - sharp), "down")
    run = seusens.open_run(tmp_path / "run")
    assert not run.requirements_met
    assert run.scores().query("score == 'captured'")["median"].tolist() == [sharp, noisy]
    assert f"{noisy:.1%}" in (tmp_path / "run" / "report.html").read_text("utf-8")

    # Neither a rule that its own utility excuses, nor a condition with no answers, passes a gate.
    labels = [condition["label"] for condition in summary["conditions"]]
    summary["findings"].append({"code": "extreme_utility", "message": "", "conditions": labels[:1]})
    summary["missing"]["labels"].append("silent")
    (outcome,) = Scoring(None, tuple(parse_requirements("captured>-1"))).judge(summary)
    assert outcome["failing"] == [labels[0], "silent"]
