"""A chart's marks, read back from its SVG against its own tick labels."""

import base64
import re
import subprocess
import sys
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

from seusens.report.chart import BLUE, Axis, Chart


def drawing(chart):
    return ElementTree.fromstring(base64.b64decode(re.search('base64,(.*)"', chart.image("test"))[1]))


def ticks(svg, axis):
    (group,) = (g for g in svg.iterfind(".//{*}g") if g.get("class", "").startswith(f"axis {axis}"))
    texts = group.iterfind(".//{*}text")
    return [(text.text, float(text.get(axis))) for text in texts if text.text]


def test_a_dot_stands_at_the_ticks_that_name_it():
    chart = Chart(Axis(low=1, high=1000, log=True), Axis(low=0, high=50))
    chart.dots([100], [30], BLUE)
    svg = drawing(chart)
    (dot,) = svg.iterfind(".//{*}g[@class='series serie-0 color-0']/{*}path")
    x, y = map(float, re.findall(r"[\d.]+", dot.get("d"))[:2])
    assert x == pytest.approx(dict(ticks(svg, "x"))["100"])
    up = dict(ticks(svg, "y"))
    assert 0 < up["30"] - y < 8  # a label's baseline lies a little below its tick


@pytest.mark.parametrize("log", [False, True])
def test_ticks_are_neither_too_few_nor_crowded_at_any_scale(log):
    rng = np.random.default_rng(0)
    for _ in range(100):
        low = 10 ** rng.uniform(-3, 5)
        high = low * (1 + 10 ** rng.uniform(-1, 4))
        chart = Chart(Axis(log=log), Axis("Utility"))
        chart.line([low if log else -low, high], [0, 1], BLUE)
        found = ticks(drawing(chart), "x")
        assert len(found) >= 2, (low, high)
        for (a, left), (b, right) in pairwise(found):
            assert right - left > 7 * (len(a) + len(b)) / 2, found


def test_one_point_and_empty_marks_can_be_drawn():
    chart = Chart(Axis(log=True), Axis())
    chart.dots([], [], BLUE)
    chart.dots([10], [0], BLUE)
    assert "10" in dict(ticks(drawing(chart), "x"))


def test_a_chart_has_no_script_or_date_and_leaves_imports_as_they_were():
    chart = Chart(Axis())
    chart.line([0, 1], [0, 1], BLUE)
    svg = base64.b64decode(re.search('base64,(.*)"', chart.image("test"))[1])
    assert not re.search(b"<script|<!--", svg)
    subprocess.run([sys.executable, "-Werror", "-c", "import seusens.report.chart, wave"], check=True)
