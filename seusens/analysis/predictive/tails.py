"""How surprising a sum of scores is, without simulating it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincc

from seusens.analysis.owners import Owners

_FLOOR = 1e-12
_LEAST_SKEW = 1e-3


@dataclass(frozen=True)
class Moments:
    """Of a sum of independent terms with mean 0, the rising and the falling terms apart: (2, ...)."""

    second: np.ndarray
    third: np.ndarray  # of absolute values

    @classmethod
    def of(cls, centred: np.ndarray, weight: np.ndarray, kept: str = "d") -> "Moments":
        """From centred scores and expected counts over (draws, trials, slots). `kept` axes are not summed."""
        second, third = [], []
        for part in (np.maximum(centred, 0), np.maximum(-centred, 0)):
            square = part * part
            square *= weight
            second.append(np.einsum(f"dts->{kept}", square))
            third.append(np.einsum(f"dts,dts->{kept}", square, part))
        return cls(np.array(second), np.array(third))

    @classmethod
    def by_owner(cls, centred: np.ndarray, weight: np.ndarray, owners: Owners) -> "Moments":
        """(2, draws, owners)"""
        by_trial = cls.of(centred, weight, "dt")
        return cls(owners.total(by_trial.second), owners.total(by_trial.third))

    @property
    def sd(self) -> np.ndarray:
        return np.sqrt(self.second.sum(axis=0) + _FLOOR)

    def tails(self, observed: np.ndarray) -> np.ndarray:
        """P(sum ≥ observed) and P(sum ≤ observed), from shifted gamma distributions.

        Each tail takes its skew from the terms on its own side alone, and gives away half of such a term.
        Both err on the side of a larger p, most where events are rare and a normal tail is far too thin.
        """
        jump = self.third / (self.second + _FLOOR)
        z = (np.array([observed, -observed]) - jump / 2) / self.sd
        shape = 4 / np.maximum(self.third / self.sd**3, _LEAST_SKEW) ** 2
        return gammaincc(shape, np.maximum(shape + z * np.sqrt(shape), 0))
