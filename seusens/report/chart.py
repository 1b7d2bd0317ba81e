"""One small chart, which pygal draws. It holds no label of a user's: those stay in the page, and can wrap."""

import base64
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pygal
from markupsafe import Markup
from pygal.style import Style

# pygal's import hook, which only its maps need, would raise an ImportWarning at every later import.
sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__module__ != "pygal"]

INK, MUTED, RULE = "#1c2430", "#6b7585", "#d9dee6"
BLUE, ORANGE, GREEN, PURPLE, RED = "#1f5fa8", "#d9772b", "#2c8a62", "#7a5aa6", "#b3372f"

Values = Iterable[float]
_MOST_TICKS = 6
_CSS = (
    f"text{{font:13px system-ui,sans-serif!important;fill:{INK};text-anchor:middle}}"
    ".y text{text-anchor:end}"
    "rect{fill:none} path{fill:none;stroke-linecap:round;stroke-linejoin:round} .axis path{stroke:#e6e9ef}"
)


def _short(value: float) -> str:
    usual = value == 0 or 1e-3 <= abs(value) < 1e6
    return format(value + 0, ",.10g" if usual else "g").replace("-", "−")


@dataclass(frozen=True)
class Axis:
    """It spans the data, and reaches `low` and `high` too."""

    title: str = ""
    low: float | None = None
    high: float | None = None
    log: bool = False
    whole: bool = False
    label: Callable[[float], str] = _short

    def place(self, value: float) -> float:
        """pygal can make only both axes logarithmic, or neither."""
        return math.log10(value) if self.log else float(value)

    def scale(self, values: list[float]) -> tuple[tuple[float, float], list[dict[str, Any]]]:
        """The ends of the axis, and ticks at round numbers, which pygal's are not."""
        values = [*values, *(end for end in (self.low, self.high) if end is not None)]
        low, high = min(values), max(values)
        if low == high:
            low, high = (low / 2, 2 * high) if self.log else (low - 1, high + 1)
        if self.log and high > 6 * low:
            decades = math.log10(high / low)
            steps = (1,) if decades > 2.5 else (1, 3) if decades > 1.7 or high > 1e4 else (1, 2, 5)
            powers = range(
                math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1, int(decades // 5) + 1
            )
            ticks = [step * 10.0**power for power in powers for step in steps]
        else:
            most = _MOST_TICKS if max(-low, high) < 1e4 and high - low > 0.01 else _MOST_TICKS - 2
            least = max((high - low) / (most - 1), self.whole)
            unit = 10.0 ** math.floor(math.log10(least))
            step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= 0.999 * least)
            ticks = [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]
        shown = [tick for tick in (float(f"{tick:.12g}") for tick in ticks) if low <= tick <= high]
        if len(shown) < 2:
            shown = [float(f"{end:.3g}") for end in (low, high)]
        labels = [{"value": self.place(tick), "label": self.label(tick)} for tick in shown]
        return (self.place(low), self.place(high)), labels


class Chart:
    """Marks are drawn in the order given. Without `y`, heights are not labelled."""

    def __init__(self, x: Axis, y: Axis | None = None, size: tuple[int, int] = (320, 220)) -> None:
        self._x, self._y, self._size = x, y, size
        self._marks: list[tuple[list[list[tuple[float, float]]], str]] = []

    def line(self, x: Values, y: Values, colour: str, width: float = 2, dashed: bool = False) -> None:
        self._stroke([zip(x, y, strict=True)], colour, width, "stroke-dasharray:4 5" * dashed)

    def dots(self, x: Values, y: Values, colour: str, size: float = 7) -> None:
        """As round-ended strokes of no length, since each of pygal's own dots brings a tooltip."""
        self._stroke([[point, point] for point in zip(x, y, strict=True)], colour, size)

    def intervals(self, x: Values, low: Values, high: Values, colour: str, faint: bool = False) -> None:
        strokes = [[(at, a), (at, b)] for at, a, b in zip(x, low, high, strict=True)]
        self._stroke(strokes, colour, 1 if faint else 2, "opacity:.3" * faint)

    def band(self, x: Sequence[float], low: Values, high: Values, colour: str, opacity: float = 0.2) -> None:
        outline = [*zip(x, low, strict=True), *list(zip(x, high, strict=True))[::-1]]
        self._marks.append(([outline], f"fill:{colour};opacity:{opacity}"))

    def _stroke(self, paths: Iterable[Iterable[Any]], colour: str, width: float, more: str = "") -> None:
        self._marks.append(([list(path) for path in paths], f"stroke:{colour};stroke-width:{width};{more}"))

    def image(self, description: str) -> Markup:
        x, y = self._x, self._y or Axis()
        points = [point for paths, _ in self._marks for path in paths for point in path]
        (x_ends, x_ticks), (y_ends, y_ticks) = (
            x.scale([p[0] for p in points]),
            y.scale([p[1] for p in points]),
        )
        marks = [(paths, style) for paths, style in self._marks if paths]
        css = _CSS + "".join(f".serie-{i} path{{{style}}}" for i, (_, style) in enumerate(marks))
        chart = pygal.XY(
            width=self._size[0], height=self._size[1], margin=8, margin_left=2 if self._y else 16,
            margin_right=20, spacing=6, x_title=x.title, y_title=y.title, xrange=x_ends, range=y_ends,
            x_labels=x_ticks, y_labels=y_ticks, show_y_labels=bool(self._y), truncate_label=-1,
            show_legend=False, show_dots=False, allow_interruptions=True, no_prefix=True, js=[],
            css=[f"inline:{css}"], style=Style(label_font_size=16, title_font_size=13),
        )  # fmt: skip
        for paths, _ in marks:
            placed = ([(x.place(a), y.place(b)) for a, b in path] for path in paths)
            chart.add("", [point for path in placed for point in (*path, (None, None))])
        chart.add_xml_filter(_drawing_alone)
        tag = Markup('<img alt="{}" width="{}" height="{}" src="data:image/svg+xml;base64,{}">')
        return tag.format(description, *self._size, base64.b64encode(chart.render()).decode())


def _drawing_alone(svg: Any) -> Any:
    """Without pygal's script, and its comments, whose date would make a rebuilt page differ."""
    for parent in (svg, svg.find("defs")):
        parent[:] = [child for child in parent if child.tag in ("defs", "style", "g")]
    return svg
