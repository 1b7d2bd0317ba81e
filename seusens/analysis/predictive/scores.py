"""A block of draws on a condition's trials, and the directions in which its parameters move the answers."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from seusens.analysis.owners import Owners
from seusens.model.parameters import Params
from seusens.model.rule import Rule, thinned
from seusens.model.utility import from_traits, traits_of

_DRAWS = 100  # the false-alarm rate holds for any number; more only steady the p-value
_CELLS_IN_A_PASS = 2_000_000
_FEWEST_DRAWS = 8
_MOST_TRAITS = 4
_STEP = 1e-4
_TIE = 1e-12


def fitted_blocks(rule: Rule, params: Params) -> Iterator["Fitted"]:
    """`rule` should be merged."""
    draws = int(np.clip(_CELLS_IN_A_PASS // rule.choices.menus.size, _FEWEST_DRAWS, _DRAWS))
    return (Fitted(rule, block) for block in rule.blocks(thinned(params, draws)))


def is_best(eta: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """Which options have their menu's highest value, ties included."""
    value = np.where(offered, eta, -np.inf)
    return value >= value.max(axis=-1, keepdims=True) - _TIE


class Fitted:
    """Arrays are (draws, trials, slots)."""

    def __init__(self, rule: Rule, params: Params) -> None:
        self.rule, self.params = rule, params
        self.eta = rule.menu_eta(params)
        self.log_p = rule.log_probabilities(params, self.eta)
        self.p = np.exp(self.log_p) * rule.choices.offered
        self.expected = self.p * rule.choices.answers[:, None]

    @cached_property
    def best(self) -> np.ndarray:
        return is_best(self.eta, self.rule.choices.offered)

    def centred(self, score: np.ndarray) -> np.ndarray:
        """Less its expectation in each trial. The score may be the same for all draws: (trials, slots)."""
        centred = np.empty_like(self.p)
        centred[:] = score
        centred -= (centred * self.p).sum(axis=2, keepdims=True)
        return centred

    def unexplained(self, score: np.ndarray, owners: Owners | None = None) -> np.ndarray:
        """The part of a score that no change of α or of the utilities could account for.

        A fit moves its parameters to hide a fault. Taking those directions out is what gives a check power.
        With `owners`, each one's own parameters may move.
        """
        if owners is None or owners.count == 1:
            return self._without(self.centred(score), self.directions, self._everyone)
        return self._without(self.centred(score), self._orthonormal(owners), owners)

    @cached_property
    def directions(self) -> list[np.ndarray]:
        """Orthonormal scores of log α and, under stated beliefs, of the first few utility parameters."""
        return self._orthonormal(self._everyone)

    @cached_property
    def _everyone(self) -> Owners:
        return Owners.of(self.rule, by_subject=False)

    @cached_property
    def _moved(self) -> list[np.ndarray]:
        """The log probabilities after a small step in each direction."""
        rule, params = self.rule, self.params
        moved = [rule.log_probabilities(params | {"alpha": params["alpha"] * (1 + _STEP)}, self.eta)]
        if not rule.spec.infers_beliefs:
            traits = traits_of(rule.spec, params)
            for step in _STEP * np.eye(traits.shape[1])[:_MOST_TRAITS]:
                moved.append(rule.log_probabilities(params | from_traits(rule.spec, traits + step)))
        return moved

    def _orthonormal(self, owners: Owners) -> list[np.ndarray]:
        basis: list[np.ndarray] = []
        for log_p in self._moved:
            score = self._without(self.centred((log_p - self.log_p) / _STEP), basis, owners)
            size = np.sqrt(self._covariance(score, score, owners))
            # A direction that the answers barely inform hides nothing, and would magnify rare events.
            basis.append(score * (size > 0.5) / np.maximum(size, 0.5))
        return basis

    def _without(self, score: np.ndarray, directions: list[np.ndarray], owners: Owners) -> np.ndarray:
        for direction in directions:
            score -= self._covariance(score, direction, owners) * direction
        return score

    def _covariance(self, a: np.ndarray, b: np.ndarray, owners: Owners) -> np.ndarray:
        return owners.spread(owners.total(np.einsum("dts,dts,dts->dt", a, b, self.expected)))[..., None]
