"""A utility that is fixed in advance, to score the answers against."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import boxcox

from seusens.errors import InputError
from seusens.phrases import quoted

_MOST_CURVED = 20


@dataclass(frozen=True)
class Standard:
    """CRRA with exponent `rho`, or else `listed` utilities of the prizes from the worst to the best."""

    rho: float = 1
    listed: tuple[float, ...] = ()

    @classmethod
    def parse(cls, given: str | Sequence[float] | None) -> "Standard | None":
        if given is None:
            return None
        text = "".join(given.lower().split()) if isinstance(given, str) else ""
        try:
            if text == "linear" or text.startswith("crra:"):
                return cls(rho=float(text.partition(":")[2]) if ":" in text else 1)
            first, *others = map(float, text.strip("[]").split(",") if text else given)
            return cls(listed=(first, *others))
        except InputError:
            raise
        except (TypeError, ValueError):
            raise InputError(
                f"--standard takes 'linear', an exponent as in 'crra:0.5', or the utility of each prize from "
                f"the worst to the best as in '0,0.7,1', and not {quoted(given)}."
            ) from None

    def __post_init__(self) -> None:
        if not abs(self.rho) <= _MOST_CURVED:
            raise InputError(f"--standard needs an exponent from −{_MOST_CURVED} to {_MOST_CURVED}.")
        if self.listed:
            steps = np.diff(self.listed) if np.isfinite(self.listed).all() else np.array([-1])
            if (steps < 0).any() or not steps.any():
                raise InputError(f"--standard must list utilities that rise with the prize, and not {self}.")

    def __str__(self) -> str:
        if self.listed:
            return ",".join(f"{utility:.15g}" for utility in self.listed)
        return "linear" if self.rho == 1 else f"crra:{self.rho:.15g}"

    def utilities(self, prizes: np.ndarray) -> np.ndarray:
        """Of these ascending prizes, from 0 to 1."""
        if self.listed and len(self.listed) != len(prizes):
            raise InputError(
                f"--standard lists {len(self.listed)} utilities, but there are {len(prizes):,} prizes, "
                f"from {prizes[0]:g} to {prizes[-1]:g}. Give one for each, or a curve such as 'crra:0.5'."
            )
        if self.rho <= 0 and prizes[0] <= 0:
            raise InputError(
                f"--standard needs an exponent above 0, as a prize of {prizes[0]:g} is not positive."
            )
        x = prizes / np.abs(prizes).max()
        if self.listed:
            worth = np.array(self.listed)
        else:
            worth = np.sign(x) * np.abs(x) ** self.rho if self.rho > 0 else boxcox(x, self.rho)
        return (worth - worth[0]) / (worth[-1] - worth[0])
