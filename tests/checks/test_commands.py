import json
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from typer import Exit
from typer.testing import CliRunner

import seusens
from seusens import InputError
from seusens.checks.sbc import fractional_ranks
from seusens.checks.simulated.generators import FromPrior
from seusens.checks.simulated.replications import replicate
from seusens.cli.main import app
from seusens.cli.workflow import read_workflow
from seusens.settings import RunSettings
from tests.checks.exact_backend import Exact, one_parameter_models
from tests.summary_types import assert_typed
from tests.zoo import ZOO, zoo_model

ROOT = Path(__file__).parents[2]
KINDS = read_workflow(ROOT / "workflows/sbc-all.toml")
SMALL = {"beliefs": "lotteries", "problems": 30, "alternatives": 6, "consequences": 2}


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_a_killed_run_resumes_to_the_summary_of_an_unbroken_one(tmp_path):
    arguments = ["sbc", "--sims", "30", "--quiet", *(f"--design={k}={v}" for k, v in SMALL.items())]
    killed, unbroken = tmp_path / "results/sbc-1", tmp_path / "unbroken"
    with subprocess.Popen([sys.executable, "-m", "seusens", *arguments, "--jobs=1"], cwd=tmp_path) as process:
        while not (saved := list(killed.glob("simulations/*/[0-9]*.npz"))) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert saved and not (killed / "summary.json").exists()
    written = saved[0].stat().st_mtime_ns
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        command(*arguments, "--jobs=1")
    command(*arguments, "--jobs=2", "--out", unbroken)
    assert saved[0].stat().st_mtime_ns == written
    assert summary(killed) == summary(unbroken)
    assert summary(killed)["n_sims"] == 30


def test_saved_fits_are_never_taken_for_those_of_another_model_or_backend(tmp_path):
    def ranks(models, backend, store):
        settings = RunSettings(jobs=1, store=store)
        return (
            replicate(FromPrior(models), backend, fractional_ranks, 3, settings, "")
            .measured["alpha"]
            .tolist()
        )

    cases = [(one_parameter_models(), Exact()), (one_parameter_models(5), Exact())]
    for case in [*cases, (one_parameter_models(), Exact(prior_mean=4))]:
        assert ranks(*case, tmp_path) == ranks(*case, None)


def test_a_failed_check_exits_0_unless_strict(tmp_path):
    arguments = ["prior", "--model", "m_0", "--sims", 200, "--out", tmp_path]
    shown = command(*arguments)
    assert (shown.exit_code, "Failed." in shown.output) == (0, True)
    assert command(*arguments, "--strict", "--quiet").exit_code == 1
    found = summary(tmp_path)
    assert (found["passed"], found["n_sims"], found["format_version"]) == (False, 200, 1)
    assert found["provenance"]["options"]["model"] == "m_0"
    with pytest.raises(InputError, match="other results"):
        seusens.sbc(out=tmp_path)


@pytest.fixture(scope="module")
def always_first():
    made = seusens.simulate(design=SMALL | {"problems": 60})
    choices = made.choices.assign(chosen=(made.choices.position == 1) * 1, group="<script>")
    return {"choices": choices, "lotteries": made.lotteries, "by": "group"}


def test_validate_checks_real_answers_where_there_are_some(always_first, tmp_path):
    result = seusens.validate(**always_first, sims=4, jobs=1, out=tmp_path)
    assert_typed(result.summary)
    verdicts = dict(result.table()[["name", "passed"]].to_numpy())
    assert (verdicts["sbc"], verdicts["ppc"], result.passed) == (True, False, False)
    assert not result.summary["checks"]["ppc"]["simulated"]
    page = (tmp_path / "report.html").read_text()
    assert page.count("<h2 id=") == 4
    assert "<script>" not in page


def test_validate_says_when_its_answers_are_simulated(always_first):
    unanswered = always_first | {"choices": always_first["choices"].drop(columns="chosen")}
    result = seusens.validate(**unanswered, sims=2, jobs=1)
    assert result.summary["checks"]["ppc"]["passed"]
    assert "No real answers" in result.verdict


def test_sbc_near_a_saved_fit(always_first, tmp_path):
    seusens.fit(**always_first, adjust=False, jobs=1, out=tmp_path)
    result = seusens.sbc(near=tmp_path, sims=10, jobs=1)
    assert_typed(result.summary)
    assert (result.passed, result.summary["near"], result.summary["fits"]["failed"]) == (True, True, 0)
    with pytest.raises(InputError, match="no adjusted model"):
        seusens.sbc(near=tmp_path, adjusted=True)


def test_a_workflow_gives_flags_and_the_command_line_wins(tmp_path):
    (tmp_path / "w.toml").write_text(
        'command = "prior"\nsims = 50\nstrict = true\nadjusted = false\ndesign = { problems = 7, K = 4 }\n'
        '[runs.narrow]\nmodel = "m_0"\n[runs.wide]\ndesign = { problems = 9 }\n'
    )
    shown = command("run", tmp_path / "w.toml", "--sims", 300, "--out", tmp_path)
    narrow, wide = summary(tmp_path / "narrow"), summary(tmp_path / "wide")
    assert (shown.exit_code, narrow["passed"], wide["passed"]) == (1, False, True)
    assert (wide["n_sims"], wide["design"]["problems"], wide["design"]["consequences"]) == (300, 9, 4)


def kind(spec):
    return replace(spec, regression=spec.regression is not None, regressions=tuple(spec.regressed))


def test_sbc_all_has_every_kind_of_model(monkeypatch, tmp_path):
    found = []

    def record(generate, *given):
        found.append(kind(generate.models[0].spec))
        raise Exit

    monkeypatch.setattr("seusens.checks.jobs.calibration_of", record)
    command("run", ROOT / "workflows/sbc-all.toml", "--out", tmp_path)
    assert [name for name in ZOO if kind(zoo_model(name).spec) not in found] == []


@pytest.mark.parametrize("name", [name for name in KINDS if name not in ("m_01", "m_02", "h_m01")])
def test_a_small_sbc_of_each_kind(name, monkeypatch, tmp_path):
    """Three simulations catch a crash, a density unlike NumPy's, or a posterior far from every truth."""
    monkeypatch.setattr("seusens.report.checks.page.checks_page", lambda summary: "")
    command(*KINDS[name], "--sims=3", "--jobs=1", "--quiet", "--out", tmp_path)
    found = summary(tmp_path)
    assert found["fits"]["failed"] == 0
    assert all(each["passed"] for each in found.get("rerun", found)["quantities"])
    assert "log_likelihood" in [each["name"] for each in found["quantities"]]


@pytest.mark.parametrize("example", ["demo", "lotteries"])
def test_the_examples_are_what_their_commands_make(example, monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT)
    text = (ROOT / "examples" / example / "README.md").read_text().replace("\\\n", "")
    line = next(line for line in text.splitlines() if line.startswith("seusens simulate"))
    command(*line.split()[1:], "--out", tmp_path)
    for name in summary(tmp_path)["files"]:
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / name), pd.read_csv(f"examples/{example}/{name}"))
