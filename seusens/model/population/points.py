"""Weighted points for each subject, and the likelihood of a population that they give."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from seusens.model.model import Model
from seusens.model.population.means import means_and_log_sds, params_at, places_of_means

_CELLS_AT_ONCE, _TRIALS_AT_ONCE = 60_000, 100
_SHARING = 100  # draws of the population that pick their subjects from one resample


def log_likelihoods(model: Model, subjects: np.ndarray, points: np.ndarray) -> np.ndarray:
    """(subjects, points) for these subjects, in ascending order, from (subjects, points, parameters)."""
    _, count, size = points.shape
    origin = params_at(model, np.zeros((count, sum(map(len, places_of_means(model).values())) + size)))
    origin = {name: x[:, 0] if model.parameters[name].per_condition else x for name, x in origin.items()}
    found = np.zeros((len(subjects), count))
    for rule in (each.merged for each in model.rules):
        trials = np.argsort(rule.chooser, kind="stable")
        trials = trials[np.isin(rule.chooser[trials], subjects)]
        # A few trials at all the points, which is far quicker than all the trials at a few.
        step = max(_TRIALS_AT_ONCE, _CELLS_AT_ONCE // (count * rule.choices.menus.shape[1]))
        for start in range(0, len(trials), step):
            rows = trials[start : start + step]
            owners = np.searchsorted(subjects, rule.chooser[rows])
            who, first, own = np.unique(owners, return_index=True, return_inverse=True)
            choices = replace(rule.choices.take(rows), subject=own)
            few = replace(rule, choices=choices, first_answer=rule.first_answer[rows])
            blocks = few.blocks(origin | {"subject_effect": points[who].swapaxes(0, 1)})
            with np.errstate(all="ignore"):  # a point far in the tails can overflow, and then has no weight
                by_trial = np.hstack([few.log_likelihood(block).T for block in blocks])
            found[who] += np.add.reduceat(by_trial, first)
    return np.where(np.isfinite(found), found, -np.inf)


def normalised(log_weights: np.ndarray, axis: int = -1) -> np.ndarray:
    """Weights that sum to 1 over the axis."""
    weights = np.exp(log_weights - log_weights.max(axis=axis, keepdims=True))
    return weights / weights.sum(axis=axis, keepdims=True)


def effective(weights: np.ndarray) -> np.ndarray:
    """How many equal weights these are worth."""
    return 1 / (weights**2).sum(axis=-1)


@dataclass(frozen=True, eq=False)
class Points:
    """Averaging a population's density over a subject's points, by their weights, gives their likelihood."""

    values: np.ndarray  # (subjects, points, parameters)
    log_weights: np.ndarray  # (subjects, points): the likelihood, over the density that they were drawn from
    design: np.ndarray  # (subjects, parameters, means)

    @cached_property
    def _moments(self) -> np.ndarray:
        return np.concatenate([self.values, self.values**2], axis=2)

    def log_terms(self, population: np.ndarray) -> np.ndarray:
        """(subjects, points, draws): each weight times the density of each of (draws, means and log sds)."""
        means, log_sd = (x.T for x in means_and_log_sds(population, self.design))
        mean, precision = self.design @ means, np.exp(-2 * log_sd)
        slope = np.concatenate([mean * precision, np.broadcast_to(-precision / 2, mean.shape)], axis=1)
        constant = -(mean**2 * precision / 2 + log_sd).sum(axis=1, keepdims=True)
        return self._moments @ slope + constant + self.log_weights[..., None]

    def weights(self, population: np.ndarray) -> np.ndarray:
        """(subjects, points): of each subject's posterior, under one population."""
        return normalised(self.log_terms(population[None])[..., 0])

    def scores(self, population: np.ndarray) -> np.ndarray:
        """The gradient of the log density at each point, by its subject's own means and the log sds."""
        means, log_sd = means_and_log_sds(population, self.design)
        z = (self.values - (self.design @ means)[:, None]) / np.exp(log_sd)
        return np.concatenate([z / np.exp(log_sd), z**2 - 1], axis=2)

    def log_marginals(self, population: np.ndarray) -> np.ndarray:
        """(subjects, draws): each subject's log-likelihood of each population, up to a constant."""
        found, step = [], max(1, _CELLS_AT_ONCE // (self.values.shape[1] * len(population)))
        for start in range(0, len(self.values), step):
            few = slice(start, start + step)  # whose terms stay in the processor's cache
            terms = Points(self.values[few], self.log_weights[few], self.design[few]).log_terms(population)
            top = terms.max(axis=1, keepdims=True)
            terms -= top
            found.append(np.log(np.exp(terms, out=terms).sum(axis=1)) + top[:, 0])
        return np.vstack(found)

    @cached_property
    def halves(self) -> list["Points"]:
        halves = zip(np.split(self.values, 2, axis=1), np.split(self.log_weights, 2, axis=1), strict=True)
        return [Points(*half, self.design) for half in halves]

    def estimates(self, population: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From two independent halves: the log-likelihood (draws,), and its errors (subjects, draws).

        The log of a mean is biased low, by half as much in the whole as in a half. The jackknife undoes that.
        """
        first, second = (half.log_marginals(population) for half in self.halves)
        return (2 * np.logaddexp(first, second) - (first + second) / 2).sum(axis=0), (first - second) / 2

    def in_order(self, parameter: int) -> "Points":
        """So that a resample covers that parameter's range evenly."""
        order = np.argsort(self.values[..., parameter], axis=1)
        rows = np.arange(len(order))[:, None]
        return Points(self.values[rows, order], self.log_weights[rows, order], self.design)

    def resampled(self, reference: np.ndarray, count: int, rng: np.random.Generator) -> "Points":
        """Fewer points, drawn evenly from each subject's posterior under the reference population."""
        subjects, size, _ = self.values.shape
        rows = np.arange(subjects)[:, None]
        wanted = rows + (np.arange(count) + rng.random((subjects, 1))) / count
        picks = np.searchsorted((rows + self.weights(reference).cumsum(axis=1)).ravel(), wanted) - rows * size
        chosen = Points(
            self.values[rows, np.clip(picks, 0, size - 1)], np.zeros((subjects, count)), self.design
        )
        return replace(chosen, log_weights=-chosen.log_terms(reference[None])[..., 0])

    def subject_effects(
        self, reference: np.ndarray, count: int, population: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each draw of the population, one of each subject's points: (draws, subjects, parameters).

        Also what each subject's points are worth, over the population's posterior.
        """
        effects, weights = [], np.zeros_like(self.log_weights)
        for block in np.array_split(population, -(-len(population) // _SHARING)):
            few = self.resampled(reference, count, rng)
            cumulative = normalised(few.log_terms(block), axis=1).cumsum(axis=1)
            picks = (
                (cumulative < rng.random((len(cumulative), 1, len(block)))).sum(axis=1).clip(max=count - 1)
            )
            values = np.take_along_axis(few.values, picks[..., None], axis=1).swapaxes(0, 1)
            expected = self.design @ means_and_log_sds(block, self.design)[0].T
            effects.append(values - expected.transpose(2, 0, 1))
            weights += self.weights(block[0])
        return np.concatenate(effects), effective(weights / len(effects))
