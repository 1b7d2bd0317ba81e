"""One contrast between two choosers, over all the conditions that both were put in."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from seusens.comparing.choosers import Chooser
from seusens.comparing.measure import Measure
from seusens.report.fit.scores import points_text
from seusens.report.numbers import span
from seusens.summaries.common import Interval
from seusens.summaries.compare import Overall
from seusens.summaries.scores import ScoreContrast

_MOST_CHOOSERS = 12

Grid = dict[str, dict[str, Chooser]]
"""By who chose, and then by the condition that they were put in."""


def overall_contrasts(ranked: Sequence[Chooser], measure: Measure, rng: np.random.Generator) -> list[Overall]:
    """The mean over shared conditions of the difference in the score, or in log α. The better one is `a`."""
    contrasts: list[Overall] = []
    for column, grid in _grids(ranked):
        settings: dict[str, list[Chooser]] = {}
        for own in grid.values():
            for setting, chooser in own.items():
                settings.setdefault(setting, []).append(chooser)
        pairs = [(a, b) for a, b in combinations(grid, 2) if len(grid[a].keys() & grid[b].keys()) > 1]
        if not pairs or len(grid) > _MOST_CHOOSERS:
            continue
        replicates = measure.replicates(list(settings.values()), rng)
        order = [chooser for group in settings.values() for chooser in group]
        for a, b in pairs:
            shared = [setting for setting in grid[a] if setting in grid[b]]
            weights = np.zeros(len(order))
            for who, sign in ((a, 1), (b, -1)):
                weights[[order.index(grid[who][setting]) for setting in shared]] = sign / len(shared)
            ahead, behind, sign = (a, b, 1) if replicates.values @ weights >= 0 else (b, a, -1)
            contrast = replicates.contrast(sign * weights)
            message = _message(ahead, behind, len(shared), contrast, measure)
            contrasts.append(
                {
                    "column": column,
                    "a": ahead,
                    "b": behind,
                    "conditions": shared,
                    **contrast,
                    "message": message,
                }
            )
    return contrasts


def _grids(choosers: Sequence[Chooser]) -> Iterator[tuple[str | None, Grid]]:
    """Who chose is told by the run. Within one run, it may be told by any `by` column of names."""
    columns: list[str | None] = [None]
    if len({chooser.run_name for chooser in choosers}) == 1:
        levels = choosers[0].condition["covariates"]
        columns = [column for column, level in levels.items() if isinstance(level, str)]
    for column in columns:
        grid: Grid = {}
        for chooser in choosers:
            levels = chooser.condition["covariates"]
            setting = ", ".join(
                f"{name} = {level:.15g}" if isinstance(level, float) else f"{name} = {level}"
                for name, level in sorted(levels.items())
                if name != column
            )
            grid.setdefault(str(levels[column]) if column else chooser.run_name, {})[setting] = chooser
        yield column, grid


def _message(a: str, b: str, conditions: int, contrast: ScoreContrast, measure: Measure) -> str:
    if measure.score:
        size = f"by {points_text(contrast)} percentage points"
    else:
        median, low, high = np.exp([contrast["median"], contrast["q05"], contrast["q95"]]).tolist()
        ratio: Interval = {"median": median, "q05": low, "q95": high}
        size = f"by a factor of {span(ratio)}"
    lead = "ahead of" if contrast["direction"] == "up" else "not clearly ahead of"
    return f"Over the {conditions} conditions that they share, {a} is {lead} {b} in {measure.name}, {size}."
