"""The manual's commands exist, its links lead somewhere, and under `-m docs` all its code runs.

A page runs from top to bottom in a scratch folder, as a reader would paste it, with these differences:
slow jobs get the options in CHEAPER, and a stand-in on loopback is asked, and a study has shorter checks.
Texts get random vectors, unless SEUSENS_TEST_MODEL allows the embedding model to be downloaded.
"""

import ast
import math
import os
import random
import re
import shlex
import threading
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command
from typer.testing import CliRunner

from seusens.cli.main import app
from tests.collect.stand_in import StandIn, completion

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]
CHEAPER = {  # by command or by file
    "recover": {"sims": 5},
    "sbc": {"sims": 5},
    "evaluate": {"sections": "risk"},
    "power": {"sims": 5, "as_designed": True},
    "swissmetro.dat": {"where": "ID=1,2,3,4,5,6,7,8,9,10"},
    "electricity_long.csv": {"where": "id=1,2,3,4,5,6,7,8,9,10"},
}
UNABRIDGED = "tutorial.md"  # its commands are short already
SHORTER_CHECKS = "\n[check]\nfolds = 2\nsims = 5\n"
PUBLISHED = ("bland_3prize.csv", "gpt4o_insurance/")  # a block that names one needs the published data


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(block):
    lines = block.replace("\\\n", "").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("seusens ")]


def has_code(page):
    return any(language == "python" or commands(block) for language, block in blocks(page))


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_commands_parse_and_links_lead_somewhere(page):
    for _, block in blocks(page):
        for name, *arguments in commands(block):
            get_command(app).commands[name].make_context(name, arguments)
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


def noisy_answer(body):
    """Reads the menu, and mostly takes the larger expected prize."""
    menu = re.findall(r"^(\w): (.*)", body["messages"][-1]["content"], re.MULTILINE)
    means = [
        sum(float(p or 100) * float(x) / 100 for p, x in re.findall(r"(?:(\d+)% [^$;]*)?\$(\d+)", text))
        for _, text in menu
    ]
    ((label, _),) = random.Random(str(body)).choices(menu, [math.exp(mean / 8) for mean in means])
    return completion(label)


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "stand-in")
    with StandIn() as server:
        server.otherwise = noisy_answer
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def random_vectors(texts, *_):
    return np.random.default_rng(0).normal(size=(len(texts), 8))


def save_study(block, url):
    text, replaced = re.subn(r"(?m)^base_url = .*", f'base_url = "{url}"', block)
    assert replaced == 1
    Path("study.toml").write_text(text + SHORTER_CHECKS, "utf-8")


def run_command(arguments, cheaper):
    for key, value in [option for word in arguments[:2] for option in cheaper.get(word, {}).items()]:
        arguments = [*arguments, f"--{key.replace('_', '-')}" + ("" if value is True else f"={value}")]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, (arguments, done.output)


def roughly(value):
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(roughly, value))
    return value if isinstance(value, str | bool) else pytest.approx(value, rel=1e-4)


def run_python(block, names, cheaper):
    """An expression whose comment is a value must have that value."""
    for statement in ast.parse(block).body:
        for call in ast.walk(statement):
            if isinstance(call, ast.Call) and (name := ast.unparse(call.func)).startswith("seusens."):
                options = cheaper.get(name.removeprefix("seusens."), {})
                call.keywords = [keyword for keyword in call.keywords if keyword.arg not in options]
                call.keywords += [ast.keyword(key, ast.Constant(value)) for key, value in options.items()]
        source, comment = (
            ast.unparse(statement),
            block.splitlines()[statement.end_lineno - 1].partition("  # ")[2],
        )
        if isinstance(statement, ast.Expr) and re.match(r"""[-\d"(\[{]|True|False""", comment):
            assert eval(source, names) == roughly(ast.literal_eval(comment)), source
        else:
            exec(source, names)


@pytest.mark.docs
@pytest.mark.parametrize("page", [page for page in PAGES if has_code(page)], ids=name_of)
def test_the_page_runs(page, tmp_path, monkeypatch, request, stand_in):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    if "SEUSENS_TEST_MODEL" not in os.environ:
        monkeypatch.setattr("seusens.study_file.text_features.embed", random_vectors)
    names, cheaper, published = {}, {} if page.name == UNABRIDGED else CHEAPER, []
    for language, block in blocks(page):
        if language == "toml" and "\nbase_url" in block:
            save_study(block, stand_in.url)
        elif language == "python":
            run_python(block, names, cheaper)
        elif any(name in block for name in PUBLISHED):
            published += commands(block)
        else:
            for arguments in commands(re.sub(r"--base-url \S+", f"--base-url {stand_in.url}", block)):
                run_command(arguments, cheaper)
    assert bool(stand_in.bodies) == (Path("study.toml").exists() or "--base-url" in page.read_text("utf-8"))

    if published:  # last, so that the rest of the page has run if these skip
        monkeypatch.chdir(request.config.invocation_params.dir)  # SEUSENS_CASES may be relative
        shared = request.getfixturevalue("shared").absolute()
        monkeypatch.chdir(tmp_path)
        for source in (*shared.glob("cases/choices/*"), *shared.glob("studies/*/")):
            Path(source.name).symlink_to(source)
        for arguments in published:
            run_command(arguments, cheaper)
