"""The population's Stan program, its data, and the way back from its draws. It stands in for `Program`."""

from typing import Any

import numpy as np

from seusens.model.model import Model
from seusens.model.parameters import Params
from seusens.model.population.adaptation import Proposal
from seusens.model.population.means import (
    log_prior,
    means_and_log_sds,
    parameter_of_means,
    params_at,
    places_of_means,
)
from seusens.model.population.points import Points
from seusens.model.population.resolution import SHARPNESS, Resolution
from seusens.model.stan.data import declaration, gamma_prior
from seusens.model.stan.source import population_source

_REACH = 3  # posterior sds, beyond which the correction levels off
_WILD = 4  # a larger miss says that the points cannot resolve that population at all


class PopulationProgram:
    knows_metric = True  # it is whitened

    def __init__(
        self, model: Model, proposal: Proposal, points: Points, kept: Points, likely: np.ndarray
    ) -> None:
        """`kept` is a resample of `points` under the proposal's reference population.

        What it misses of their likelihood is fitted as a smooth correction, at the `likely` populations.
        """
        self.model, self.source, self._kept = model, population_source(model.spec), kept
        design = kept.design
        mean, log_sd = means_and_log_sds(proposal.reference, design)
        standard = (kept.values - (design @ mean)[:, None]) / np.exp(log_sd)
        moments = np.concatenate([standard @ design, standard**2], axis=2).swapaxes(0, 1)
        subjects, count, size = kept.values.shape
        self._resolved = Resolution.of(model, proposal.reference, design, count)
        self.finely_resolved = Resolution.of(model, proposal.reference, design, points.values.shape[1])
        self._centre, self._reach = likely.mean(axis=0), _REACH * likely.std(axis=0)
        missed, terms = (
            points.estimates(self.finely_resolved(likely))[0] - self._of_kept(likely),
            self._terms(likely),
        )
        missed = np.clip(missed - np.median(missed), -_WILD, _WILD)
        self._correction = np.linalg.lstsq(terms - terms.mean(axis=0), missed)[0]
        self.inv_metric = np.ones(len(mean) + size)
        self.data: dict[str, Any] = {
            "D": size,
            "P": subjects,
            "M": count,
            "N": len(mean),
            "moved": parameter_of_means(design) + 1,
            "overlap": (design.mT @ design).mean(axis=0),
            "moments": moments.reshape(subjects * count, -1),
            "correction": self._correction,
            "finest": self._resolved.finest,
            "lowest": self._resolved.lowest,
            "sharpness": SHARPNESS,
            "reference_mean": mean,
            "reference_sd": np.exp(log_sd),
            "subject_scale": list(model.subject_sd_prior.modes),
            "subject_degrees": list(model.subject_sd_prior.degrees),
            "centre": self._centre,
            "reach": self._reach,
            "axes": np.linalg.cholesky(np.cov(likely.T)),
        }
        self.data |= gamma_prior(model.spec.regression)
        for parameter, places in places_of_means(model).items():
            self.data |= declaration(model, parameter, places.tolist()) if parameter.prior else {}

    def _of_kept(self, population: np.ndarray) -> np.ndarray:
        return self._kept.log_marginals(self._resolved(population)).sum(axis=0)

    def _terms(self, population: np.ndarray) -> np.ndarray:
        """Of the correction. They are bounded, or it could lead a chain away where the likelihood is flat."""
        bounded = np.tanh((population - self._centre) / self._reach)
        return np.hstack([bounded, bounded**2])

    def draw_start(self, rng: np.random.Generator) -> Params:
        return {"steps": rng.standard_normal(len(self.inv_metric))}

    def end_of(self, values: Params, chain: int) -> Params:
        return {"steps": values["steps"][chain, -1]}

    def coordinates(self, values: Params) -> np.ndarray:
        return values["steps"]

    def params(self, values: Params, rng: np.random.Generator | None) -> Params:
        """Without the subjects' effects."""
        return params_at(self.model, values["population"])

    def log_likelihood(self, population: np.ndarray) -> np.ndarray:
        """(draws,), as Stan has it, up to a constant."""
        return self._of_kept(population) + self._terms(population) @ self._correction

    def log_density(self, values: Params) -> np.ndarray:
        return self.log_likelihood(values["population"]) + log_prior(self.model, values["population"])
