"""Draws to the numbers that summaries hold. Intervals are central, and cover 90%."""

from typing import Any

import numpy as np

from seusens.sampling.diagnostics import Diagnostics
from seusens.summaries.common import Band, Estimate, Interval
from seusens.summaries.fit import Density, Direction, Jackknife


def _quantiles(draws: np.ndarray) -> list[Any]:
    return np.quantile(draws, [0.5, 0.05, 0.95], axis=0).tolist()


def interval(draws: np.ndarray) -> Interval:
    median, low, high = _quantiles(draws)
    return {"median": median, "q05": low, "q95": high}


def band(draws: np.ndarray) -> Band:
    """From (draws, entries)."""
    median, low, high = _quantiles(draws)
    return {"median": median, "q05": low, "q95": high}


def intervals(draws: np.ndarray) -> list[Interval]:
    """One for each column."""
    return [{"median": m, "q05": low, "q95": high} for m, low, high in zip(*_quantiles(draws), strict=True)]


def estimate(draws: np.ndarray, diagnostics: Diagnostics, name: str, entry: Any = ...) -> Estimate:
    """An interval with the diagnostics of parameter `name`: the worst of the entries that `entry` picks."""
    mixing = diagnostics.mixing.get(name)
    if mixing is None:
        return {**interval(draws), "reliable": False}
    return {
        **interval(draws),
        "ess_bulk": finite(mixing.ess_bulk[entry].min()),
        "ess_tail": finite(mixing.ess_tail[entry].min()),
        "rhat": finite(mixing.rhat[entry].max()),
        "reliable": bool(mixing.passed[entry].all()) and not diagnostics.doubts(name),
    }


def side_of_zero(bounds: Interval | Jackknife) -> Direction:
    return "up" if bounds["q05"] > 0 else "down" if bounds["q95"] < 0 else "unclear"


def finite(number: float) -> float | None:
    """JSON has no infinity or NaN."""
    return float(number) if np.isfinite(number) else None


def log_density_curve(draws: np.ndarray) -> Density:
    """A smooth density of the logarithm of positive draws."""
    logs = np.log(draws)
    width = max(1.1 * logs.std() * len(logs) ** -0.2, 1e-9)
    grid = np.linspace(logs.min() - 2 * width, logs.max() + 2 * width, 80)
    density = np.exp(-0.5 * ((grid[:, None] - logs) / width) ** 2).mean(axis=1) / (width * np.sqrt(2 * np.pi))
    return {"x": [float(f"{x:.6g}") for x in np.exp(grid)], "density": density.round(4).tolist()}
