"""What every engine takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from seusens.model.stan.source import Source
from seusens.progress import Progress

StanData = Mapping[str, Any]

STAT_COLUMNS = {
    "lp": "lp__",
    "acceptance_rate": "accept_stat__",
    "step_size": "stepsize__",
    "tree_depth": "treedepth__",
    "n_steps": "n_leapfrog__",
    "diverging": "divergent__",
    "energy": "energy__",
}
"""ArviZ's names for Stan's sampler columns."""


@dataclass(frozen=True)
class Sampler:
    """Settings for NUTS."""

    seed: int
    chains: int = 4
    warmup: int = 300  # 0 turns adaptation off; below 150, only the step size adapts
    draws: int = 1000
    target_accept: float = 0.8
    max_depth: int = 10
    inits: Sequence[Mapping[str, np.ndarray]] | None = None  # every parameter, constrained, for each chain
    inv_metric: np.ndarray | None = None  # over the unconstrained parameters; a matrix makes it dense
    step_size: float = 1.0
    threads: int = 1  # chains run at once; never changes the draws
    reach: Callable[[float], None] | None = (
        None  # told the share of the iterations done, if the engine knows it
    )

    @property
    def metric(self) -> str:
        return "dense_e" if self.inv_metric is not None and self.inv_metric.ndim == 2 else "diag_e"


@dataclass(frozen=True, eq=False)
class Draws:
    values: dict[str, np.ndarray]  # (chain, draw, *shape); variables of size 0 are left out
    stats: dict[str, np.ndarray]  # (chain, draw), keyed as STAT_COLUMNS
    inv_metric: np.ndarray  # (chain, ...)
    cpu_seconds: float

    @property
    def rows(self) -> dict[str, np.ndarray]:
        """The values with a draw to a row, chain after chain."""
        return {name: x.reshape(-1, *x.shape[2:]) for name, x in self.values.items()}


class Engine(Protocol):
    name: str

    def version(self) -> str: ...

    def prepare(self, program: Source, progress: Progress) -> None:
        """Install and build whatever `sample` needs, so that parallel fits do not each wait for it."""

    def sample(self, program: Source, data: StanData, sampler: Sampler) -> Draws:
        """Safe to call from several threads at once. Raises EngineError."""
