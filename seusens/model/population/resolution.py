"""The populations that a number of points can tell apart. Any other is taken for the nearest of those."""

from dataclasses import dataclass

import numpy as np

from seusens.model import supports
from seusens.model.model import Model
from seusens.model.population.means import means_and_log_sds, parameter_of_means, places_of_means

_BANDWIDTH = 0.7  # the floor under an sd, in reference sds, if there were one point
_DEPTH = 0.25  # and how far below the reference's mean lies the floor under a rate, at least
_NONE = -100  # a floor that nothing reaches
SHARPNESS = 10  # of that floor, per reference sd


@dataclass(frozen=True, eq=False)
class Resolution:
    """Soft floors, in the reference population's units.

    A population narrower than the gaps between points falls through them, and one beyond their range meets
    none. Either is a wall to NUTS. The true likelihood is flat as an sd or a rate nears 0, so the floors cost
    little.
    """

    reference: np.ndarray
    finest: float  # under each sd
    lowest: np.ndarray  # under each mean
    units: np.ndarray  # of each mean: the reference's sd of what it moves

    @classmethod
    def of(cls, model: Model, reference: np.ndarray, design: np.ndarray, count: int) -> "Resolution":
        rates = [each.support == supports.RATE for each, at in places_of_means(model).items() for _ in at]
        mean, log_sd = means_and_log_sds(reference, design)
        finest = _BANDWIDTH * count ** (-1 / (len(log_sd) + 2))
        units = np.exp(log_sd)[parameter_of_means(design)]
        # Only a rate too low to touch one answer of the study leaves the likelihood flat.
        negligible = (-np.log(sum(choices.n_choices for choices in model.conditions)) - mean) / units
        lowest = np.where(rates, np.clip(negligible, _NONE, -_DEPTH / finest), _NONE)
        return cls(reference, finest, lowest, units)

    def __call__(self, population: np.ndarray) -> np.ndarray:
        (mean, log_sd), (means, log_sds) = (
            np.split(x, [len(self.units)], axis=-1) for x in (self.reference, population)
        )
        shift = np.logaddexp(SHARPNESS * (means - mean) / self.units, SHARPNESS * self.lowest) / SHARPNESS
        log_sds = np.logaddexp(4 * log_sds, 4 * (log_sd + np.log(self.finest))) / 4
        return np.hstack([mean + shift * self.units, log_sds])
