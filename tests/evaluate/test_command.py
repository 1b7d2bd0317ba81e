"""`seusens evaluate` and `seusens compare` as a user runs them, against a server on loopback."""

import gzip
import json
import re
import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import seusens
from benchmarks.battery_choosers import Maximiser
from seusens.cli.main import app
from tests.collect.stand_in import StandIn, completion
from tests.summary_types import assert_typed

EXAMPLE = Path(__file__).parents[2] / "examples" / "smollm2"
ARMS = """
[endpoint]
base_url = "{url}"

[arms."<b>sharp"]
request = {{ model = "sharp", temperature = 0 }}

[arms.counter]
request.model = "counter"

[arms.mute]
request.model = "mute"
"""
QUICK = ["--sections=dominance", "--jobs=1", "--chains=2"]


def answer(body):
    """One takes the larger mean, one the more prizes of $50 or more if they differ, and one declines."""
    if body["model"] == "mute":
        return completion("I would rather not say.")
    menu = dict(re.findall(r"^(\w): (.*)", body["messages"][-1]["content"], re.MULTILINE))

    def worth(label):
        branches = [(int(p), int(x)) for p, x in re.findall(r"(\d+)% chance of winning \$(\d+)", menu[label])]
        return (body["model"] == "counter") * sum(x >= 50 for _, x in branches), sum(
            p * x for p, x in branches
        )

    return completion(f"<i>Hm</i>. I choose {max(menu, key=worth)}.")


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def saved(folder):
    return json.loads((folder / "summary.json").read_bytes())


@pytest.fixture(scope="module")
def server():
    with StandIn() as server:
        server.otherwise = answer
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def three_arms(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    (arms := folder / "arms.toml").write_text(ARMS.format(url=server.url))
    command = ["evaluate", arms, "--out", folder / "run", *QUICK, "--require=dominance>=0.8"]
    begun = run(*command, "--limit=50")
    assert (begun.exit_code, len(server.bodies), (folder / "run" / "summary.json").exists()) == (1, 50, False)
    done = run(*command)
    assert len(server.bodies) == 3 * 60
    return folder / "run", done


def test_arms_are_ranked_flagged_and_held_to_a_requirement(three_arms):
    folder, done = three_arms
    assert_typed(summary := saved(folder))
    assert summary["battery"].items() >= {"name": "seusens", "version": 1, "form": 1}.items()
    sharp, counter, mute = summary["arms"]
    assert [(arm["label"], arm["rank"], arm["flags"]) for arm in summary["arms"]] == [
        ("<b>sharp", 1, []),
        ("counter", 2, ["dominance"]),
        ("mute", None, []),
    ]
    assert sharp["settings"] == {"model": "sharp", "temperature": 0}
    assert [arm["scores"]["dominated"]["median"] for arm in (sharp, counter)] == [0, 0.5]
    assert mute["scores"]["answered"]["median"] == 0 and mute["sections"]["dominance"]["code"] == "untested"
    ahead = summary["differences"][0]
    assert (ahead["score"], ahead["a"], ahead["b"], ahead["direction"]) == (
        "captured",
        "<b>sharp",
        "counter",
        "up",
    )
    assert done.exit_code == 1 and summary["requirements"][0]["failing"] == ["counter", "mute"]


def test_the_page_shows_the_fault_and_keeps_text_as_text(three_arms):
    folder, _ = three_arms
    page, flagged = (
        (folder / "report.html").read_text("utf-8"),
        saved(folder)["arms"][1]["sections"]["dominance"],
    )
    assert "<b>sharp" not in page and "&lt;b&gt;sharp" in page and "<i>Hm" not in page
    assert "100% of the answers to split pairs, and in 0% to plain ones" in page
    assert [example["prompt"] in page for example in flagged["examples"]] == [True] * 3
    assert seusens.rebuild_report(folder).read_text("utf-8") == page


def test_its_files_are_those_of_an_ordinary_study(three_arms):
    folder, _ = three_arms
    dataset = seusens.load(folder / "choices.csv", lotteries=folder / "design" / "lotteries.csv", by="arm")
    assert [condition.n_choices for condition in dataset.conditions] == [60, 60]
    assert (
        pd.read_csv(folder / "design" / "key.csv").query("best")["alternative"].str.endswith("better").all()
    )


def test_compare_joins_runs_of_one_version_only(three_arms, server, tmp_path):
    folder, other = three_arms[0], tmp_path / "other"
    flags = ["--model=counter", f"--base-url={server.url}", "--request=top_p=0.5", "--form=2", *QUICK]
    assert run("evaluate", *flags, "--out", other, "--strict").exit_code == 1
    assert server.bodies[-1]["top_p"] == 0.5
    for _ in range(2):
        assert run("compare", folder, other, "--out", tmp_path / "joined").exit_code == 0
    assert_typed(joined := saved(tmp_path / "joined"))
    assert {arm["label"] for arm in joined["arms"]} == {
        "<b>sharp",
        "counter (run)",
        "counter (other)",
        "mute",
    }
    twins = [each for each in joined["differences"] if "sharp" not in each["a"]]
    assert joined["battery"]["form"] is None and [each["direction"] for each in twins] == ["unclear"] * 2

    with pytest.raises(seusens.InputError, match="holds a run"):
        seusens.compare(folder, other, out=other)
    with pytest.raises(seusens.InputError, match="no run of"):
        seusens.compare(folder, Path(__file__).parents[1] / "fit" / "format_1")
    for change in ({"version": 2}, {"sections": ["risk"]}):
        changed = saved(other) | {"battery": saved(folder)["battery"] | change}
        (other / "summary.json").write_text(json.dumps(changed))
        with pytest.raises(seusens.InputError, match="only within one version"):
            seusens.compare(folder, other)


def test_an_arm_that_skips_questions_gets_no_rank(tmp_path):
    steady = Maximiser(0)

    def picky(question):
        return None if question.problem.endswith("wasted") else steady(question)

    result = seusens.evaluate(
        chooser=picky, sections="Information", out=tmp_path, jobs=1, require="captured>0"
    )
    (row,) = result.table().itertuples()
    assert (row.arm, row.rank, row.answered_median) == ("picky", None, 0.5)
    assert "only 24 of its 48" in str(result) and not (result.passed or result.requirements_met)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"chooser": None}, "whom to ask"),
        ({"sections": "risk,wordings"}, "not 'wordings'"),
        ({"require": "evidence>0.5"}, "one of the scores"),
        ({"require": "standard_captured>0.5"}, "one of the scores"),
        ({"standard": "0,0.5,1"}, "standard"),
        ({"arms": {}, "model": "any"}, "for a single arm"),
        ({"arms": {"design": {"problems": 5}}}, r"no \[design\]"),
        ({"arms": {"arms": {"a": {"prompt": {"user": "{{ menu }}"}}}}}, "cannot set user"),
        (
            {"arms": {"conditions": {"outcome_order": ["best_first", "worst_first"]}}},
            "cannot set outcome_order",
        ),
    ],
)
def test_a_slip_is_refused_before_any_call(given, cause, tmp_path):
    with pytest.raises(seusens.InputError, match=cause):
        seusens.evaluate(**{"chooser": pytest.fail, "sections": "risk", "out": tmp_path} | given)
    assert not list(tmp_path.iterdir())


def test_the_shipped_answers_are_to_this_version(tmp_path):
    with gzip.open(EXAMPLE / "battery.jsonl.gz") as packed, (tmp_path / "answers.jsonl").open("wb") as log:
        shutil.copyfileobj(packed, log)
    collection = seusens.evaluate(EXAMPLE / "arms.toml", out=tmp_path, dry_run=True).collection
    assert (len(collection.questions), collection.n_to_ask) == (1200, 0)
