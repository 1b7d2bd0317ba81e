"""Where to draw a decision network's nodes and arcs: in rows, with every arc pointing down."""

import textwrap
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean

from rich.cells import cell_len

from seusens.exact.networks import ChanceNode, DecisionNetwork, DecisionNode

_ROW, _GAP, _MARGIN, _LETTER, _LINE = 48, 18, 10, 7.6, 15
_SWEEPS = 4


@dataclass(eq=False)
class Shape:
    """A node, or with no `kind` a point at which a long arc crosses a row."""

    row: int
    name: str = ""
    kind: str = ""
    lines: list[str] = field(default_factory=list)
    width: float = 0
    height: float = 0
    x: float = 0
    y: float = 0


@dataclass(frozen=True)
class Diagram:
    width: float
    height: float
    nodes: list[Shape]
    arcs: list[tuple[str, bool]]
    """Each arc's SVG path, and whether it only informs a decision."""


def lay_out(network: DecisionNetwork) -> Diagram:
    shapes = _shapes(network)
    routes = [
        [shapes[parent], *map(Shape, range(shapes[parent].row + 1, shapes[name].row)), shapes[name]]
        for name, node in network.nodes.items()
        for parent in node.parents
    ]
    rows: list[list[Shape]] = [[] for _ in range(max(shape.row for shape in shapes.values()) + 1)]
    for shape in [*shapes.values(), *(point for route in routes for point in route[1:-1])]:
        rows[shape.row].append(shape)
    above, below = defaultdict(list), defaultdict(list)
    for upper, lower in (step for route in routes for step in pairwise(route)):
        above[lower].append(upper)
        below[upper].append(lower)
    for sweep in range(2 * _SWEEPS + 1):
        for row in rows if sweep % 2 == 0 else reversed(rows):
            linked = below if sweep % 2 else above
            _spread(row, {shape: fmean(other.x for other in linked[shape] or [shape]) for shape in row})
    left = min(shape.x - shape.width / 2 for row in rows for shape in row) - _MARGIN
    top: float = _MARGIN
    for row in rows:
        height = max(shape.height for shape in row)
        for shape in row:
            shape.x, shape.y = shape.x - left, top + height / 2
            shape.height = shape.height or height
        top += height + _ROW
    width = max(shape.x + shape.width / 2 for row in rows for shape in row) + _MARGIN
    arcs = [(_path(route, above[route[-1]]), route[-1].kind == "decision") for route in routes]
    return Diagram(width, top - _ROW + _MARGIN, list(shapes.values()), arcs)


def _shapes(network: DecisionNetwork) -> dict[str, Shape]:
    shapes: dict[str, Shape] = {}
    for name, node in network.nodes.items():
        kind = {ChanceNode: "chance", DecisionNode: "decision"}.get(type(node), "utility")
        lines = textwrap.wrap(
            name, 10 if cell_len(name) > 1.5 * len(name) else 20, max_lines=4, placeholder="…"
        ) or [""]
        width = max(64, max(map(_width, lines)) + 24 + 10 * len(lines))
        row = max((shapes[parent].row + 1 for parent in node.parents), default=0)
        shapes[name] = Shape(row, name, kind, lines, width, 21 + _LINE * len(lines))
    # A root sits just above its first child, which keeps its arcs short.
    first_child: dict[str, int] = {}
    for name, node in network.nodes.items():
        for parent in node.parents:
            first_child[parent] = min(shapes[name].row, first_child.get(parent, shapes[name].row))
    for name, row in first_child.items():
        if not network.nodes[name].parents:
            shapes[name].row = row - 1
    return shapes


def _width(line: str) -> float:
    """In pixels, roughly: CJK letters and emoji take two cells, and capitals more than one."""
    return _LETTER * (cell_len(line) + 0.4 * sum(letter.isupper() for letter in line))


def _spread(row: list[Shape], wanted: dict[Shape, float]) -> None:
    """Put each shape as near to where it is wanted as its neighbours allow, by pooling those that collide."""
    row.sort(key=wanted.__getitem__)
    offsets = [0, *accumulate((a.width + b.width) / 2 + _GAP for a, b in pairwise(row))]
    pools: list[list[float]] = []
    for shape, offset in zip(row, offsets, strict=True):
        pools.append([wanted[shape] - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    starts = [start for pool in pools for start in [fmean(pool)] * len(pool)]
    for shape, start, offset in zip(row, starts, offsets, strict=True):
        shape.x = start + offset


def _path(route: list[Shape], arrivals: list[Shape]) -> str:
    """Curves between rows and straight lines through them. Arcs into one node arrive side by side."""
    start, end = route[0], route[-1]
    turn = sorted(arrivals, key=lambda shape: shape.x).index(route[-2]) - (len(arrivals) - 1) / 2
    shift = turn * min(12, end.width / 2 / len(arrivals))
    path = f"M{start.x:.0f} {start.y + start.height / 2:.0f}"
    for upper, lower in pairwise(route):
        x, y = lower.x + shift * (lower is end), lower.y - lower.height / 2 - 7 * (lower is end)
        middle = (upper.y + upper.height / 2 + y) / 2
        path += f"C{upper.x:.0f} {middle:.0f} {x:.0f} {middle:.0f} {x:.0f} {y:.0f}"
        path += f"v{7 if lower is end else lower.height:.0f}"
    return path
