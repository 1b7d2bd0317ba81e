"""The public functions name the same things alike, and refuse the same slips before any work."""

import ast
import json
import os
import re
import signal
import subprocess
import sys
import time
from functools import partial
from inspect import signature
from pathlib import Path

import pytest
from typer.main import get_command

import seusens
from seusens.cli.main import app
from seusens.exact import read_network

ROOT = Path(__file__).parents[1]
CHOICES, LOTTERIES = (ROOT / "examples" / "lotteries" / f"{name}.csv" for name in ("choices", "lotteries"))
QUICK = {"adjust": False, "draws": 400, "chains": 2, "jobs": 1}
SHARED_DEFAULTS = {"seed": 0, "jobs": None, "engine": "stanli"}
SAMPLERS = {
    "fit": {"choices": "absent.csv"},
    "recover": {},
    "sbc": {},
    "validate": {},
    "ppc": {"run": "absent"},
    "compare": {},
    "power": {"ratio": 0.5},
}


@pytest.mark.parametrize("name", [*SAMPLERS, "study", "evaluate"])
def test_whatever_samples_takes_the_same_keywords(name):
    parameters = signature(getattr(seusens, name)).parameters
    assert {key: parameters[key].default for key in SHARED_DEFAULTS} == SHARED_DEFAULTS
    assert {"out", "progress"} <= parameters.keys()


@pytest.mark.parametrize("slip", [{"seed": -1}, {"jobs": 0}])
@pytest.mark.parametrize("name", SAMPLERS)
def test_a_bad_seed_or_number_of_jobs_is_refused(name, slip):
    with pytest.raises(seusens.InputError, match=f"{next(iter(slip))}.* must be at least"):
        getattr(seusens, name)(**SAMPLERS[name], **slip)


def test_a_bad_model_file_raises_an_error_that_the_package_exports(tmp_path):
    with pytest.raises(seusens.ModelError, match="absent"):
        seusens.solve(tmp_path / "absent.toml")


@pytest.mark.parametrize("name", ["solve", "voi"])
def test_an_exact_result_is_written_from_a_file_or_a_model(name, tmp_path):
    file = Path(__file__).parents[1] / "examples" / "exact" / "wildcatter.toml"
    for model, inputs in ((file, ["wildcatter.toml"]), (read_network(file), [])):
        getattr(seusens, name)(model, out=tmp_path)
        summary = json.loads((tmp_path / "summary.json").read_bytes())
        assert (summary["command"], summary["value"]) == (name, pytest.approx(22.5))
        assert summary["voi"]["Oil"] == pytest.approx(32.5)
        assert [given["name"] for given in summary["provenance"]["inputs"]] == inputs
        assert "Drill" in (tmp_path / "report.html").read_text("utf-8")


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, **options)


def test_type_checkers_see_the_names_that_load_at_run_time():
    tree = ast.parse(Path(seusens.__file__).read_bytes())
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    typed = [name.asname for node in imports for name in node.names if name.asname]
    assert sorted(typed) == seusens.__all__
    assert [getattr(seusens, name).__name__ for name in typed] == typed


def test_mypy_catches_slips_from_outside_the_package(tmp_path):
    lines = [
        "import seusens",
        'seusens.fit("a.csv", lotterys=3).tabel()',
        'seusens.fit(seusens.simulate(alpha=20), seed="1")',
        'seusens.fit(seusens.load("a.csv", lotteries="b.csv"), draws=500).table()',
        'reveal_type(seusens.fit("a.csv").summary["conditions"][0]["alpha"]["median"])',
        'seusens.fit("a.csv").summary["conditions"][0]["alpah"]',
        'seusens.sbc().summary["quantities"][0]["p_valeu"]',
    ]
    (script := tmp_path / "script.py").write_text("\n".join(lines))
    said = python("-m", "mypy", "--follow-imports=silent", script, cwd=ROOT).stdout
    assert 'Unexpected keyword argument "lotterys"' in said
    assert '"FitResult" has no attribute "tabel"' in said
    assert 'Argument "seed"' in said and "Found 5 errors" in said
    assert re.search(r'Revealed type is "(builtins\.)?float"', said)
    assert 'has no key "alpah"' in said and 'has no key "p_valeu"' in said


def test_help_loads_neither_numpy_nor_pandas():
    done = python("-X", "importtime", "-m", "seusens", "fit", "--help")
    assert "--lotteries" in done.stdout and "typer" in done.stderr
    assert "numpy" not in done.stderr and "pandas" not in done.stderr


@pytest.mark.parametrize("name", [*SAMPLERS, "study", "prior", "simulate", "design", "load", "solve"])
def test_every_keyword_is_listed_and_a_misspelled_one_is_refused(name):
    function = getattr(seusens, name)
    parameters = signature(function).parameters
    assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())
    keyword = "lotteries" if "lotteries" in parameters else "out"
    with pytest.raises(seusens.InputError, match=f"no option '{keyword}s'. Did you mean '{keyword}'"):
        function(**{f"{keyword}s": 1})


def test_draws_and_chains_are_flags_only_where_they_take_effect():
    commands = get_command(app).commands
    having = {name for name, each in commands.items() if any("--draws" in p.opts for p in each.params)}
    assert having == {"fit", "study", "evaluate"}


@pytest.mark.parametrize("slip", [{"draws": 99}, {"draws": 500.5}, {"chains": 1}, {"chains": 65}])
def test_too_few_or_many_draws_or_chains_are_refused(slip):
    with pytest.raises(seusens.InputError, match=f"`{next(iter(slip))}` must be"):
        seusens.fit("absent.csv", **slip)


def test_loaded_choices_fit_as_their_files_do():
    reading = {"lotteries": LOTTERIES, "where": "temperature=0"}
    loaded = seusens.load(CHOICES, **reading)
    direct, indirect = seusens.fit(CHOICES, **reading, **QUICK), seusens.fit(loaded, **QUICK)
    assert indirect.table().equals(direct.table())
    assert indirect.summary["provenance"] == direct.summary["provenance"]
    assert direct.summary["provenance"]["options"]["draws"] == 400
    assert [fit.params["alpha"].size for fit in direct.fits.values()] == [2 * 400]
    with pytest.raises(seusens.InputError, match="Give 'by' to seusens"):
        seusens.fit(loaded, by="temperature")


def test_a_design_is_simulated_and_then_fitted():
    design = seusens.design(problems=40)
    with pytest.raises(seusens.InputError, match="no answers yet"):
        seusens.fit(design)
    with pytest.raises(seusens.InputError, match="require_answers=False"):
        seusens.fit(seusens.load(**design.inputs(), require_answers=False))
    fitted = seusens.fit(seusens.simulate(design, alpha=20), **QUICK).summary
    assert fitted["model"]["prizes"] == [0, 50, 100]
    assert fitted["conditions"][0]["n_choices"] == design.summary["trials"]


def test_simulated_and_collected_choices_keep_their_conditions(tmp_path):
    simulated = seusens.simulate(CHOICES, lotteries=LOTTERIES, by="temperature", alpha=20)
    again = seusens.simulate(simulated, alpha=5).summary
    assert [each["label"] for each in again["conditions"]] == [each["label"] for each in simulated.truth]
    assert again["by"] == again["provenance"]["options"]["by"] == ["temperature"]

    study = {"design": {"problems": 12}, "conditions": {"model": "any", "temperature": [0, 1]}}
    collected = seusens.collect(study, tmp_path, chooser=lambda question: "A")
    fitted = seusens.fit(collected, **QUICK).summary
    assert (fitted["by"], len(fitted["conditions"])) == (["temperature"], 2)
    assert [each["role"] for each in fitted["provenance"]["inputs"]] == ["choices", "lotteries"]


@pytest.mark.parametrize(
    ("terminal", "in_python"),
    [
        ("It needs --consequences K: a number.", "It needs consequences=K: a number."),
        ("Give --map ignore=x.", 'Give mapping={"ignore": "x"}.'),
        ("Give --map 'ignore=my col' or --pool.", 'Give mapping={"ignore": "my col"} or pool=True.'),
        ("Give --map trial= with no value.", 'Give mapping={"trial": ""} with no value.'),
        ("Give --join FILE; or --no-adjust.", 'Give mapping={"join": FILE}; or adjust=False.'),
        ("Give --where Amb=False.", 'Give where="Amb=False".'),
        ("--alpha-prior and --by must go.", "`alpha_prior` and `by` must go."),
        ("Use --utility crra, or --folds 5.", 'Use utility="crra", or folds=5.'),
        ("--formula '1' names no column.", 'formula="1" names no column.'),
        (r"""--formula 'a\\b\'"' is bad.""", r"""formula='a\\b\'"' is bad."""),
        ("B's 'a --by b' in x--by.csv needs --out.", "B's 'a --by b' in x--by.csv needs `out`."),
        ("""Give --by "it's --pool".""", """Give by="it's --pool"."""),
    ],
)
def test_an_error_names_keywords_in_python_and_flags_in_the_terminal(terminal, in_python):
    error = seusens.InputError(terminal)
    assert (error.with_flags, str(error)) == (terminal, in_python)


@pytest.mark.parametrize("name", ["results", "my results"])
def test_a_file_in_the_way_of_the_results_is_named_as_it_is(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).touch()
    with pytest.raises(seusens.InputError, match=f"^{name} is not a folder. Give `out` a different one"):
        seusens.prior(out=f"{name}/prior")


@pytest.mark.parametrize("choices", [None, 3, [{"choice": "A"}]])
def test_choices_of_the_wrong_kind_are_refused(choices):
    with pytest.raises(seusens.InputError, match="as paths or DataFrames"):
        seusens.load(choices)


def test_a_dataset_prints_as_its_table():
    dataset = seusens.load(**seusens.simulate(design={"problems": 7}).inputs())
    header, row = (line.split() for line in repr(dataset).splitlines())
    assert dict(zip(header, row, strict=True))["n_problems"] == "7"


def test_the_keyword_that_an_error_suggests_can_be_pasted(tmp_path):
    (path := tmp_path / "choices.csv").write_text("xA,pA,xB,pB,choice\n9,.5,4,1,1\n8,.5,5,1,0")
    suggested = re.search(r"mapping=(\{.*?\})", seusens.inspect(path).problem)[1]
    mapping = ast.literal_eval(suggested.replace("?", "1", 1).replace("?", "0"))
    assert seusens.load(path, mapping=mapping).conditions[0].counts.tolist() == [[1, 0], [0, 1]]
    assert "--codes A=?,B=?" in python("-m", "seusens", "fit", path, cwd=tmp_path).stderr


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
@pytest.mark.parametrize(("jobs", "status"), [(1, 130), (2, 130), (8, -signal.SIGINT)])
def test_ctrl_c_ends_a_long_fit_at_once(jobs, status, tmp_path):
    """With 8 jobs, fits run in threads, and the signal itself ends the process."""
    command = [sys.executable, "-m", "seusens", "fit", CHOICES, "--lotteries", LOTTERIES, "--by=temperature"]
    command += ["--adjust=lapse", "--draws=100000", f"--jobs={jobs}", "--out", tmp_path / "run"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits SIG_IGN
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        try:
            assert any("Sampling" in line for line in process.stderr)
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            said = process.communicate(timeout=10)[1]
        finally:
            process.kill()
    assert process.returncode == status and "Traceback" not in said
    assert not (tmp_path / "run" / "summary.json").exists()
