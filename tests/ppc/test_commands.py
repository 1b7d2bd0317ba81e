import json

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import seusens
from seusens.cli.main import app
from seusens.comparing.prediction import order_models
from seusens.comparing.scores import Scores
from tests.zoo import tables

MARKUP = "<script>alert(1)</script>"


def study(alphas, first=0.0, seed=0):
    """Risk-neutral answers with an α for each condition, and a pull towards the option shown first."""
    made = tables(alternatives=15, problems=60, repeats=2, conditions=len(alphas))
    choices, lotteries = made["choices"].drop(columns="subject"), made["lotteries"]
    choices["dose"] = np.array(list(alphas))[(2 * choices["dose"]).astype(int)]
    eta = ((lotteries["outcome"] + 5) / 15 * lotteries["p"]).groupby(lotteries["alternative"]).sum()
    value = choices["dose"].map(alphas) * choices["alternative"].map(eta) + first * (choices["position"] == 1)
    value += np.random.default_rng(seed).gumbel(size=len(value))
    chosen = value == value.groupby([choices["dose"], choices["trial"]]).transform("max")
    return choices.assign(chosen=chosen.astype(int)), lotteries


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    choices, lotteries = study({MARKUP: 8, "sharp": 60}, first=2.0)
    shared = {"lotteries": lotteries, "utility": "linear", "jobs": 1}
    seusens.fit(choices, by="dose", adjust="position", out=folder / "split", **shared)
    pooled = choices.assign(trial=choices["dose"] + choices["trial"]).drop(columns="dose")
    seusens.fit(pooled.sample(frac=1, random_state=0), adjust=False, out=folder / "pooled", **shared)
    return folder


def command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.exit_code == 0, result.exception
    return result.output


def test_ppc_writes_beside_the_fit_and_leaves_it_alone(runs):
    run = runs / "split"
    before = {path: path.read_bytes() for path in run.iterdir()}
    assert "held_out_chance" in command("ppc", run, "--folds", 2, "--jobs", 1)
    assert {path: path.read_bytes() for path in before} == before
    assert {path.name for path in (run / "ppc").iterdir()} == {".seusens.json", "report.html", "summary.json"}
    summary = json.loads((run / "ppc" / "summary.json").read_text())
    assert summary["passed"]
    noisy = [fit for fit in summary["fits"] if fit["condition"] == MARKUP]
    position = {(f["model"], c["passed"]) for f in noisy for c in f["checks"] if c["name"] == "position"}
    assert position == {("plain", False), ("adjusted", True)}
    page = (run / "ppc" / "report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;" in page


def test_ppc_refuses_to_write_over_the_fit(runs):
    with pytest.raises(seusens.InputError, match="would be lost"):
        seusens.ppc(runs / "split", out=runs / "split")


def test_an_interrupted_ppc_resumes_to_the_same_summary(runs, tmp_path):
    counts = []

    def interrupt(stage, done, total):
        counts.append(done)
        if counts == [0, 1]:
            raise KeyboardInterrupt

    options = {"folds": 2, "jobs": 1}
    with pytest.raises(KeyboardInterrupt):
        seusens.ppc(runs / "pooled", out=tmp_path, progress=interrupt, **options)
    resumed = seusens.ppc(runs / "pooled", out=tmp_path, progress=interrupt, **options)
    assert counts == [0, 1, 1, 2]
    assert resumed.summary == seusens.ppc(runs / "pooled", **options).summary


def test_a_failed_check_exits_1_only_if_strict(runs):
    arguments = ["ppc", str(runs / "pooled"), "--folds", "0"]
    assert "Failed." in command(*arguments)
    assert CliRunner().invoke(app, [*arguments, "--strict"]).exit_code == 1
    assert not seusens.ppc(runs / "pooled", folds=0).table().set_index("name")["passed"]["position"]


def test_models_of_the_same_answers_are_compared_however_they_are_split(runs):
    command("compare", runs / "split", runs / "pooled", "--out", runs / "compared")
    summary = json.loads((runs / "compared" / "summary.json").read_text())
    whole, *conditions = summary["comparisons"]
    assert [row["name"] for row in whole["models"]] == ["adjusted (split)", "plain (split)", "plain (pooled)"]
    assert (whole["best"], whole["n_problems"], len(conditions)) == ("adjusted (split)", 60, 2)
    assert whole["models"][0]["elpd"] == pytest.approx(
        sum(row["elpd"] for each in conditions for row in each["models"] if row["name"] == "adjusted (split)")
    )
    page = (runs / "compared" / "report.html").read_text()
    assert "<script" not in page
    assert str(runs) not in page + json.dumps(summary)


def test_choosers_are_ranked_and_refits_agree_on_the_best_model(runs):
    found = seusens.compare(runs / "split", folds=2, jobs=1)
    assert found.summary["comparisons"][0]["best"] == "adjusted"
    ranked = found.choosers()
    assert ranked["condition"].tolist() == ["sharp", MARKUP]
    assert ranked["p_above_next"][0] > 0.99


def test_another_unit_makes_alpha_incomparable_and_habits_go_unranked(runs):
    choices, lotteries = study({"first": 0}, first=50)
    options = {"utility": "linear", "scale": "menu", "adjust": False, "jobs": 1}
    other = seusens.fit(choices.drop(columns="dose"), lotteries=lotteries, **options)
    summary = seusens.compare({"a": runs / "pooled", "b": other}, rank_by="alpha").summary
    assert summary["comparisons"] == []
    assert "-5 to 10 against each menu's own" in summary["not_comparable"][0]
    assert [(len(each["choosers"]), len(each["unranked"])) for each in summary["rankings"]] == [
        (1, 0),
        (0, 1),
    ]


@pytest.mark.parametrize(
    ("names", "options", "cause"),
    [
        ([], {}, "at least one"),
        (["pooled"], {}, "second run"),
        (["split", "split"], {}, "twice"),
        (["nowhere"], {}, "not a folder of saved results"),
        (["split"], {"folds": 1}, "`folds`"),
    ],
)
def test_bad_comparisons_name_their_cause(runs, names, options, cause):
    with pytest.raises(seusens.InputError, match=cause):
        seusens.compare([runs / name for name in names], **options)


def scores(elpd, doubtful=()):
    k = np.where(np.isin(np.arange(len(elpd)), doubtful), 1.2, 0.1)
    return Scores(pd.DataFrame({"elpd": elpd, "p_loo": 0.0, "pareto_k": k, "doubtful": k > 0.7}), True)


def test_the_standard_error_is_of_the_paired_differences():
    rng = np.random.default_rng(0)
    shared, behind = rng.normal(-20, 5, 100), rng.normal(0.5, 1, 100)
    found = order_models({"worse": scores(shared - behind), "better": scores(shared)})
    assert found["best"] == "better"
    assert found["models"][1]["difference_se"] == pytest.approx(10 * behind.std(ddof=1))


def test_no_winner_is_named_on_the_strength_of_high_pareto_k():
    lead = np.r_[np.full(10, 5.0), np.zeros(90)]
    assert order_models({"a": scores(lead), "b": scores(0 * lead)})["best"] == "a"
    found = order_models({"a": scores(lead, doubtful=range(10)), "b": scores(0 * lead)})
    assert (found["best"], found["reliable"], found["models"][0]["n_high_pareto_k"]) == (None, False, 10)
