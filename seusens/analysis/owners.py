"""Whose answers each trial holds, so that one pass can total them for a condition or for each subject."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from seusens.model.rule import Rule


@dataclass(frozen=True, eq=False)
class Owners:
    index: np.ndarray  # (trials,)
    count: int

    @classmethod
    def of(cls, rule: Rule, by_subject: bool) -> "Owners":
        if by_subject:
            return cls(rule.chooser, len(rule.choices.subjects))
        return cls(np.zeros_like(rule.chooser), 1)

    def total(self, values: np.ndarray) -> np.ndarray:
        """(..., owners), from (..., trials)."""
        if self.count == 1:
            return values.sum(axis=-1, keepdims=True, dtype=float)
        totals = self._membership @ values.reshape(-1, len(self.index)).T
        return totals.T.reshape(*values.shape[:-1], self.count)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """From (..., owners) to what broadcasts against (..., trials)."""
        return values if self.count == 1 else values[..., self.index]

    @cached_property
    def _membership(self) -> sparse.csr_array:
        trials = np.arange(len(self.index))
        return sparse.csr_array((np.ones(len(trials)), (self.index, trials)), (self.count, len(trials)))
