"""Learning where to draw each subject's points: from a normal that is refitted to them, round by round."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri
from scipy.stats import qmc

from seusens.model.model import Model
from seusens.model.population.means import (
    design_of,
    log_prior,
    means_and_log_sds,
    parameter_of_means,
    places_of_means,
)
from seusens.model.population.points import Points, effective, log_likelihoods, normalised

_GUARDS = 1 / 8  # of the points come from the population, so that no weight can be huge
_TAILS, _TAIL_WIDTH = 1 / 4, 1.7  # and these from a wider normal, for curved and skewed posteriors
_WIDER = 1.1  # a proposal must be wider than its target
_ROUNDS = range(3, 12)
_POOR, _FEW_SUBJECTS, _MORE = 0.7, 8, 8
_NEWTON_STEPS = 4
_NUDGE = 1e-3


@dataclass(frozen=True, eq=False)
class Proposal:
    population: np.ndarray  # the mode of its posterior
    covariance: np.ndarray  # of that posterior, by Laplace's approximation
    means: np.ndarray  # (subjects, parameters)
    factors: np.ndarray  # (subjects, parameters, parameters), of each subject's covariance
    design: np.ndarray

    @property
    def reference(self) -> np.ndarray:
        """A population wide enough to cover every one that the posterior allows."""
        means, log_sd = means_and_log_sds(self.population, self.design)
        count = len(means)
        of_mean = (self.design @ self.covariance[:count, :count] * self.design).sum(axis=2).mean(axis=0)
        of_log_sd = np.diag(self.covariance)[count:]
        return np.append(means, np.log(np.exp(2 * log_sd + 2 * np.sqrt(of_log_sd)) + 2 * of_mean) / 2)

    @property
    def weakest(self) -> int:
        """The parameter in which a subject's points are spread most widely, for the population's own sd."""
        own = np.sqrt((self.factors**2).sum(axis=2)).mean(axis=0)
        return int(np.argmax(own / np.exp(self.population[-len(own) :])))

    def draw(
        self, model: Model, who: np.ndarray, count: int, rng: np.random.Generator, sets: int = 1
    ) -> Points:
        """Independent sets of `count` Sobol points, end to end, each shifted at random for each subject."""
        means, factors = self.means[who], self.factors[who]
        subjects, size = means.shape
        of_all, log_sd = means_and_log_sds(self.reference, self.design)
        mean = (self.design[who] @ of_all)[:, None]
        sd, share = _WIDER * np.exp(log_sd), np.tile(np.arange(count) / count, sets)
        uniform = [
            qmc.Sobol(size, seed=rng).random(count) + rng.random((subjects, 1, size)) for _ in range(sets)
        ]
        normal = ndtri(np.clip(np.hstack(uniform) % 1, 1e-12, None))
        own = normal * np.where(share < _GUARDS + _TAILS, _TAIL_WIDTH, 1)[:, None]
        values = np.where(share[:, None] < _GUARDS, mean + sd * normal, means[:, None] + own @ factors.mT)

        distance = (((values - means[:, None]) @ np.linalg.inv(factors).mT) ** 2).sum(axis=2) / 2
        volume = np.linalg.slogdet(factors)[1][:, None]
        log_density = np.logaddexp.reduce(
            [
                np.log(1 - _GUARDS - _TAILS) - distance - volume,
                np.log(_TAILS / _TAIL_WIDTH**size) - distance / _TAIL_WIDTH**2 - volume,
                np.log(_GUARDS / sd.prod()) - (((values - mean) / sd) ** 2).sum(axis=2) / 2,
            ]
        )
        return Points(values, log_likelihoods(model, who, values) - log_density, self.design[who])


def first_proposal(model: Model, rng: np.random.Generator) -> Proposal:
    """From the priors alone."""
    drawn = {name: prior.draw(rng, (400, *shape)) for name, (prior, shape) in model.priors.items()}
    if regression := model.spec.regression:
        drawn["gamma"] = rng.normal(regression.mean, regression.scale, (400, len(regression.mean)))
    free = np.column_stack([x.support.free(drawn[x.name]).reshape(400, -1) for x in places_of_means(model)])
    design, log_sd = design_of(model), np.log(model.subject_sd_prior.modes)
    means, spread = np.median(free, axis=0), np.sqrt(design**2 @ free.var(axis=0) + np.exp(2 * log_sd))
    covariance = np.diag(np.append(free.var(axis=0) / 2, np.full(len(log_sd), 0.2)))
    factors = spread[..., None] * np.eye(len(log_sd))
    return Proposal(np.append(means, log_sd), covariance, design @ means, factors, design)


def adapted(model: Model, proposal: Proposal, count: int, rng: np.random.Generator) -> Proposal:
    """Until nearly every subject's points are good, and the population has stopped moving."""
    for done in range(1, _ROUNDS.stop):
        before = proposal.population
        proposal, good = refitted(
            model, proposal, proposal.draw(model, np.arange(len(model.subjects)), count, rng)
        )
        moved = np.abs(proposal.population - before) / np.maximum(np.sqrt(np.diag(proposal.covariance)), 0.1)
        if done in _ROUNDS and good.mean() > 0.95 and moved.max() < 1:
            break
    return proposal


def final_points(
    model: Model, proposal: Proposal, count: int, rng: np.random.Generator
) -> tuple[Proposal, Points, np.ndarray]:
    """Two independent sets of `count`, and the effective number that each subject's were made from.

    Most of the error comes from a few subjects, such as one who is either imprecise or careless. They get
    many more points, which are then thinned to the same number.
    """
    points = proposal.draw(model, np.arange(len(model.subjects)), count, rng, sets=2)
    proposal, _ = refitted(model, proposal, points)
    reference = proposal.reference
    worth = effective(points.weights(reference))
    worst = np.argsort(worth)[: max(_FEW_SUBJECTS, len(worth) // 8)]
    if len(poor := np.sort(worst[worth[worst] < count * _POOR])):
        more = proposal.draw(model, poor, _MORE * count, rng, sets=2)
        thinned = [half.in_order(proposal.weakest).resampled(reference, count, rng) for half in more.halves]
        points = Points(points.values.copy(), points.log_weights.copy(), points.design)
        points.values[poor] = np.hstack([half.values for half in thinned])
        points.log_weights[poor] = np.hstack([half.log_weights for half in thinned])
        worth[poor] = effective(more.weights(reference))
    return proposal, points, worth


def refitted(model: Model, proposal: Proposal, points: Points) -> tuple[Proposal, np.ndarray]:
    """With the subjects whose points were good enough to be taken at their full weight."""
    population, covariance = _mode(model, points, proposal.population)
    proposal = replace(proposal, population=population, covariance=covariance)
    log_weights = points.log_terms(proposal.reference[None])[..., 0]
    size, count = points.values.shape[2], points.values.shape[1]

    # Where a few points have all the weight, flatter weights move the normal only part of the way.
    enough = max(3 * size, count / 16)
    weights = normalised(log_weights)
    good = effective(weights) >= enough
    for power in 0.5 ** np.arange(1, 16):
        if (poor := effective(weights) < enough).any():
            weights[poor] = normalised(power * log_weights[poor])
    means = np.einsum("sn,snd->sd", weights, points.values)
    centred = points.values - means[:, None]
    spread = (centred * weights[..., None]).mT @ centred
    factors = _WIDER * np.linalg.cholesky(spread + 1e-10 * np.eye(size))
    return replace(proposal, means=means, factors=factors), good


def _mode(model: Model, points: Points, population: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method, in short steps, as the points say little of populations far from their own."""
    size, moved = points.design.shape[1], parameter_of_means(points.design)
    for _ in range(_NEWTON_STEPS):
        gradient, curvature = _derivatives(model, points, population)
        unit = np.append(np.exp(population[-size:])[moved], np.full(size, 0.5))
        strengths, axes = np.linalg.eigh(curvature * np.outer(unit, unit))
        covariance = (axes / np.maximum(np.abs(strengths), 0.3)) @ axes.T * np.outer(unit, unit)
        step = covariance @ gradient
        population = population + step / max(1, 2 * np.abs(step / unit).max())
        if step @ gradient < 0.1:
            break
    return population, covariance


def _derivatives(model: Model, points: Points, population: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of the log posterior, and minus its Hessian, by Louis's identity for the likelihood."""
    subjects, size, count = points.design.shape
    weights, scores = points.weights(population), points.scores(population)
    own = np.einsum("sn,snd->sd", weights, scores)
    missing = (scores * weights[..., None]).mT @ scores - own[..., None] * own[:, None]
    complete, means, sds = np.zeros_like(missing), np.arange(size), size + np.arange(size)
    complete[:, means, means], complete[:, sds, sds] = np.exp(-2 * population[count:]), 2 * (own[:, sds] + 1)
    complete[:, means, sds] = complete[:, sds, means] = 2 * own[:, means]
    # From each subject's own means and log sds to the population's.
    chain = np.zeros((subjects, 2 * size, count + size))
    chain[:, :size, :count], chain[:, size:, count:] = points.design, np.eye(size)
    gradient = np.einsum("sd,sdp->p", own, chain)
    curvature = (chain.mT @ (complete - missing) @ chain).sum(axis=0)

    nudges = _NUDGE * np.eye(len(population))
    here, *around = log_prior(model, np.vstack([population, population + nudges, population - nudges]))
    above, below = np.split(np.array(around), 2)
    bend = np.maximum((2 * here - above - below) / _NUDGE**2, 0)
    return gradient + (above - below) / (2 * _NUDGE), curvature + np.diag(bend)
