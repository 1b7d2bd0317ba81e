"""Sampling a population with its subjects integrated out, on more points until that is accurate."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from seusens.model.model import Model
from seusens.model.population import adaptation
from seusens.model.population.accuracy import JUDGED, errors_of
from seusens.model.population.means import places_of_means
from seusens.model.population.program import PopulationProgram
from seusens.sampling.diagnostics import Integration, Mixing, Standard
from seusens.sampling.effort import Effort, options_in
from seusens.sampling.runs import Runs, Sampled

# For each subject, at first: in a round of adaptation, and in each of the two final sets.
_ADAPTING, _FINAL = 128, 256
# Of those, for Stan. The answers say less of the adjustments, whose population then ranges more widely.
_KEPT_IN_ALL, _KEPT_IF_ADJUSTED, _FEWEST_KEPT, _MOST_KEPT_IN_ALL = 2_000, 5_000, 16, 50_000
_ATTEMPTS = 6
_GUESSES = 8  # for each mean and sd, to fit the correction at
_MOST_POINTS, _MOST_WORK = 8 * _FINAL, 6e7  # past which they grow no more. The work is points times options
_WARMUP = 60  # only the step size adapts
_STEP = 1 / 4  # of a first attempt, for the meter
_SUBJECTS = Standard(ess=50)  # effective points, for a subject's own interval


def integrations(model: Model, runs: Runs, effort: Effort) -> Iterator[tuple[Sampled, bool]]:
    """Each mends the last, for as long as that could help. With each, whether a cure looks far off.

    The cheapest mend is to correct Stan's points again, at the draws that they gave. The next is more points.
    """
    rng, subjects = runs.rng, len(model.subjects)
    retunes = tuple((acceptance, min(warmup, _WARMUP)) for acceptance, warmup in effort.retunes)
    effort = replace(effort, warmup=min(effort.warmup, _WARMUP), max_depth=6, dense_up_to=0, retunes=retunes)
    in_all = _KEPT_IF_ADJUSTED if model.spec.adjustments else _KEPT_IN_ALL
    count, kept = _FINAL, int(np.clip(in_all // subjects, _FEWEST_KEPT, _FINAL))
    with runs.computing():
        proposal, draw_more, keep_more = adaptation.first_proposal(model, rng), True, True
    seen: list[np.ndarray] = []  # draws of the earlier attempts
    for attempt in range(_ATTEMPTS):
        if runs.meter:
            runs.meter.expect(_STEP * (2 + draw_more * (1 + count / _FINAL)))
        if draw_more:
            with runs.computing(_STEP):
                if count != 2 * _FINAL:  # a near miss needs no better proposal
                    proposal = adaptation.adapted(model, proposal, _ADAPTING * (2 if attempt else 1), rng)
            with runs.computing(_STEP * count / _FINAL):
                proposal, points, distinct = adaptation.final_points(model, proposal, count, rng)
        with runs.computing():
            if fresh := draw_more or keep_more:
                few = points.in_order(proposal.weakest).resampled(proposal.reference, kept, rng)
            guesses = max(JUDGED // 2, _GUESSES * len(proposal.population))
            guessed = rng.multivariate_normal(proposal.population, proposal.covariance, guesses)
            program = PopulationProgram(model, proposal, points, few, np.vstack([guessed, *seen[-2:]]))
        sampled = runs.sample(program, effort, _STEP)
        population = sampled.values["population"]
        with runs.computing(_STEP / 2):
            errors = errors_of(program, points, population)
        seen.append(rng.permutation(population)[:JUDGED])
        of_points, of_resample = (_judged(model, x, 0).excess for x in (errors.of_points, errors.of_resample))

        # Lessen each error that takes more than half of what is allowed.
        recorrect = fresh and of_resample > max(of_points, 1 / 2) and attempt + 1 < _ATTEMPTS
        far_off = of_points > 2 or of_resample > (3.5 if recorrect else 1.5) or count > 2 * _FINAL
        draw_more = keep_more = False
        if recorrect and not far_off:
            continue  # a correction that was fitted at guesses can be wrong in the tails
        with runs.computing(_STEP / 2):
            resolved = program.finely_resolved(population)
            effects, effective = points.subject_effects(proposal.reference, kept, resolved, rng)
            effects *= np.exp((population - resolved)[:, None, -effects.shape[2] :])  # to the sds drawn
        integration = _judged(model, errors.total, 2 * count)
        sampled = _with_subjects(sampled, effects, np.minimum(effective, distinct), integration)
        yield sampled, far_off

        if recorrect:
            continue
        affordable = count < _MOST_POINTS and count * options_in(model) <= _MOST_WORK
        too_few = "subject_effect" in sampled.diagnostics.unmixed or (integration.rough and of_points > 1 / 2)
        draw_more = too_few and affordable
        keep_more = integration.rough and of_resample > 1 / 2 and kept * subjects < _MOST_KEPT_IN_ALL
        if not (draw_more or keep_more):
            return
        growth = 2 if integration.excess < 1.35 else 4  # an error falls as the root of the points
        if draw_more:
            count *= growth
        if keep_more:
            kept = min(growth * kept, -(-_MOST_KEPT_IN_ALL // subjects))


def _with_subjects(
    sampled: Sampled, effects: np.ndarray, worth: np.ndarray, integration: Integration
) -> Sampled:
    """A subject's draws are independent picks among points, so their ESS is what those points are worth."""
    ess = np.repeat(worth[:, None], effects.shape[2], axis=1)
    mixing = sampled.diagnostics.mixing | {"subject_effect": Mixing(np.ones_like(ess), ess, ess, _SUBJECTS)}
    diagnostics = replace(sampled.diagnostics, mixing=mixing, integration=integration)
    return replace(sampled, params=sampled.params | {"subject_effect": effects}, diagnostics=diagnostics)


def _judged(model: Model, errors: np.ndarray, points: int) -> Integration:
    by_name = {parameter.name: errors[places] for parameter, places in places_of_means(model).items()}
    by_name = {"alpha": by_name.get("gamma", errors[:1])} | by_name
    by_name["subject_sd"] = errors[-1 - model.sizes["trait"] : -1]
    return Integration(
        points, {name: float(each.max(initial=0)) for name, each in by_name.items()}, float(errors[-1])
    )
