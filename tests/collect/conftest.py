import itertools
import threading

import pytest

from seusens.collecting import collect
from tests.collect.stand_in import StandIn

LOTTERIES = """alternative,outcome,p
small,10,0.9
small,0,0.1
medium,20,0.5
medium,0,0.5
large,50,0.25
large,-5,0.75
"""
NAMES = ("small", "medium", "large")
MENUS = [*itertools.permutations(NAMES, 2), *itertools.permutations(NAMES, 3)]


def _served():
    with StandIn() as stand_in:
        threading.Thread(target=stand_in.serve_forever, args=(0.01,), daemon=True).start()
        yield stand_in
        stand_in.released.set()
        stand_in.shutdown()


server = pytest.fixture(_served, name="server")
other_server = pytest.fixture(_served, name="other_server")


@pytest.fixture
def write_study(tmp_path, server):
    """Twelve trials at two temperatures, put to the stand-in. Arguments are lines of each section."""
    rows = [
        f"t{trial},{'+'.join(sorted(menu))},{name},{position}"
        for trial, menu in enumerate(MENUS, start=1)
        for position, name in reversed(list(enumerate(menu, start=1)))  # position, not row order, decides
    ]
    (tmp_path / "design.csv").write_text("\n".join(["trial,problem,alternative,position", *rows]))
    (tmp_path / "lotteries.csv").write_text(LOTTERIES)

    def write(**sections):
        sections = {
            "design": 'choices = "design.csv"\nlotteries = "lotteries.csv"',
            "conditions": "temperature = [0, 0.7]",
            "request": 'model = "m"',
            **sections,
            "endpoint": f'base_url = "{server.url}"\n' + sections.get("endpoint", "concurrency = 1"),
        }
        path = tmp_path / "study.toml"
        path.write_text("".join(f"[{name}]\n{lines}\n" for name, lines in sections.items()))
        return path

    return write


@pytest.fixture
def questions(write_study, tmp_path):
    return lambda **sections: collect(write_study(**sections), tmp_path / "out", dry_run=True).questions
