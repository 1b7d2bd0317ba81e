import threading
import zlib

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import seusens
from seusens.cli.main import app
from seusens.errors import InputError
from seusens.study_file import text_features
from seusens.whole_study import job as whole_study
from tests.collect.stand_in import StandIn, completion, failure
from tests.summary_types import assert_typed

QUICK = {"fit": {"adjust": False, "utility": "linear"}, "check": {"folds": 0, "sims": 0}}


def noisy_maximiser(question):
    rng = np.random.default_rng(zlib.crc32(question.id.encode()))
    values = [sum(b.outcome * b.p_low for b in option.lottery) / 100 for option in question.options]
    noise = rng.gumbel(size=len(values)) * question.condition["temperature"]
    return question.options[np.argmax(values + noise)].label


def test_a_study_recovers_its_chooser_and_redoes_only_what_changed(tmp_path, monkeypatch):
    plan = {
        "title": "<b>Heat</b>",
        "design": {"problems": 100},
        "conditions": {"temperature": [0.04, 0.25]},
    } | QUICK
    result = seusens.study(plan, tmp_path, chooser=noisy_maximiser, jobs=1)
    assert_typed(result.summary)
    assert_typed(result.fit.summary)
    assert result.fit.table()["alpha"].tolist() == pytest.approx([25, 4], rel=0.4)
    assert result.summary["fit"]["trend"]["direction"] == "down"
    assert result.summary["collection"]["conditions"][0]["catch_passed"] == 6
    assert "&lt;b&gt;Heat" in (tmp_path / "report.html").read_text()

    monkeypatch.setattr(whole_study, "fit", None)
    checked = plan | {"check": {"folds": 0, "sims": 4}}
    again = seusens.study(checked, tmp_path, chooser=noisy_maximiser, jobs=1, require="captured>=0.8")
    assert not again.requirements_met
    assert again.summary["fit"]["requirements"][0]["failing"] == ["0.25"]
    assert (again.collection.n_new, again.reused) == (0, ("fit", "ppc"))
    assert (tmp_path / "sbc/report.html").exists()
    with pytest.raises(TypeError, match="not callable"):  # another model means another fit
        seusens.study(plan | {"fit": {"adjust": False}}, tmp_path, chooser=noisy_maximiser)


def test_a_changed_design_is_refused_and_leaves_the_one_that_was_answered(tmp_path):
    seusens.collect({"design": {"problems": 4}}, tmp_path, chooser=lambda question: "A")
    before = (tmp_path / "design/lotteries.csv").read_text()
    with pytest.raises(InputError, match="another study"):
        seusens.collect({"design": {"problems": 4, "seed": 1}}, tmp_path, chooser=lambda question: "A")
    assert (tmp_path / "design/lotteries.csv").read_text() == before
    longer = seusens.collect(
        {"design": {"problems": 4, "repeats": 4}}, tmp_path, chooser=lambda question: "A"
    )
    assert longer.n_new == 14


def test_a_study_that_could_not_be_fitted_makes_no_call(tmp_path):
    with pytest.raises(InputError, match="both gains and losses"):
        seusens.study({"design": {}, "fit": {"loss_aversion": True}}, tmp_path, chooser=pytest.fail)
    assert not list(tmp_path.iterdir())


def test_texts_alone_become_features(tmp_path, monkeypatch):
    monkeypatch.setattr(text_features, "embed", lambda texts, *_: [[len(text), 1] for text in texts])
    texts = pd.DataFrame({"alternative": list("abcdefgh"), "text": ["x" * n for n in range(1, 9)]})
    plan = QUICK | {"design": {"texts": texts}}

    def longest(question):
        return max(question.options, key=lambda option: len(option.text)).label

    with pytest.raises(InputError, match="consequences = K"):
        seusens.study(plan, tmp_path, chooser=longest)
    result = seusens.study(
        plan | {"fit": {"consequences": 2, "adjust": False}}, tmp_path, chooser=longest, jobs=1
    )
    assert result.fit.summary["model"]["features"] == ["pc1"]
    assert result.fit.table()["p_best"][0] > 0.9


def test_the_command_fits_nothing_until_every_question_is_asked(tmp_path):
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        server.script, server.otherwise = {5: failure(401)}, completion("A")
        (tmp_path / "study.toml").write_text(
            f'design.problems = 7\nrequest.model = "m"\n'
            f'endpoint = {{base_url = "{server.url}", concurrency = 1}}\n'
            "fit.adjust = false\ncheck = {folds = 0, sims = 0}"
        )
        command = ["study", str(tmp_path / "study.toml"), "--out", str(tmp_path / "run"), "--jobs", "1"]
        assert CliRunner().invoke(app, command).exit_code == 1
        assert not (tmp_path / "run/fit").exists()
        finished = CliRunner().invoke(app, command)
        server.shutdown()
    assert finished.exit_code == 0, finished.output
    assert len(server.bodies) == 21
    assert "3 of 6" in (tmp_path / "run/report.html").read_text()  # always "A" passes half the catch trials
