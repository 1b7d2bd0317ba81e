"""What one model says about one condition."""

import numpy as np

from seusens.analysis import measures, prior_influence
from seusens.analysis.intervals import band, estimate, finite, interval, log_density_curve
from seusens.analysis.loo import loo_by_choice
from seusens.analysis.predictive import cheap_checks, gap_curve
from seusens.analysis.preferences import describe_preferences, describe_subjects
from seusens.model.parameters import Params
from seusens.model.rule import thinned
from seusens.sampling.posterior import Posterior
from seusens.summaries.common import parameters_in
from seusens.summaries.fit import DiagnosticsSummary, ModelFit


def describe_fit(posterior: Posterior, rng: np.random.Generator, draws_file: str) -> list[ModelFit]:
    """An entry for each of its conditions."""
    model = posterior.model
    largest = max((rule.merged for rule in model.rules), key=lambda rule: rule.choices.menus.size)
    few = largest.affordable(posterior.params)
    likelihoods = [
        rule.total_log_likelihood(model.for_condition(few, i)) for i, rule in enumerate(model.rules)
    ]
    log_prior = model.log_prior(few)["gamma" if model.spec.regression else "alpha"]

    diagnostics, traits = posterior.diagnostics, [parameter.name for parameter in model.spec.traits]
    sound_utilities = not (diagnostics.sampler_problems or any(map(posterior.problems, traits)))
    rough = sound_utilities and any(
        diagnostics.mixing[name].rough for name in diagnostics.mixing.keys() & traits
    )
    described = []
    for index, (rule, params) in enumerate(posterior.by_condition()):
        some, prior = model.for_condition(few, index), prior_influence.marginal_alpha_prior(model, index)
        fewer = thinned(some, 500)
        p_best, captured = measures.choice_quality(rule, fewer)
        fit: ModelFit = {
            "alpha": {
                **estimate(params["alpha"], diagnostics, "alpha", index),
                "unbounded": prior_influence.is_unbounded(rule, some, likelihoods[index]),
            },
            "p_best": {**interval(p_best), "chance": measures.p_best_by_chance(rule, fewer)},
            "captured_share": interval(captured),
            **describe_preferences(rule, params, sound_utilities, rough),
            "checks": [check.to_dict() for check in cheap_checks(rule, params, rng)],
            "loo": loo_by_choice(rule, some).to_dict(),
            "prior_sensitivity": prior_influence.prior_sensitivity(
                np.log(some["alpha"]), prior, log_prior, np.sum(likelihoods, axis=0)
            ),
            "diagnostics": _diagnostics(posterior),
            "alpha_prior": {"log_mean": prior.mean, "log_sd": prior.sd},
            "alpha_density": log_density_curve(params["alpha"]),
            "gap_curve": gap_curve(rule, params),
            "draws": draws_file,
        }
        _add_parameters(fit, posterior, index, params)
        if rule.choices.are_probabilities:
            fit["probability_weight"] = rule.choices.weight
        if rule.spec.adjustments:
            lost = measures.lost_utility(rule, thinned(fewer, max(100, len(p_best) // 2)))
            fit["lost_utility"] = {cause: interval(share) for cause, share in lost.items()}
        if rule.spec.subjects:
            fit["subjects"] = describe_subjects(rule, params, diagnostics)
        described.append(fit)
    return described


def _add_parameters(fit: ModelFit, posterior: Posterior, index: int, params: Params) -> None:
    for part in posterior.model.spec.parts:
        for parameter in part.parameters:
            name = parameter.name
            entry = index if posterior.model.parameters[name].per_condition else ...
            if (headline := part.headline(parameter, params[name])) is not None:
                entries = {f"by_{name}": band(params[name])} if parameter.dims else {}
                parameters_in(fit)[name] = {
                    **estimate(headline, posterior.diagnostics, name, entry),
                    **entries,
                }
                if name in posterior.model.spec.slopes and posterior.problems(name):
                    parameters_in(fit)[name]["reliable"] = False


def _diagnostics(posterior: Posterior) -> DiagnosticsSummary:
    health = posterior.diagnostics
    summary: DiagnosticsSummary = {
        "converged": health.converged,
        "problems": list(dict.fromkeys(text for name in health.mixing for text in health.problems(name))),
        "chains": posterior.chains,
        "draws": health.draws,
        "divergences": health.divergences,
        "at_depth_limit": health.at_depth_limit,
        "ebfmi": finite(health.ebfmi),
        "steps": list(posterior.steps),
        "parameters": {
            name: {
                "rhat": finite(mixing.rhat.max()),
                "ess_bulk": finite(mixing.ess_bulk.min()),
                "ess_tail": finite(mixing.ess_tail.min()),
                "reliable": not health.problems(name),
            }
            for name, mixing in health.mixing.items()
        },
    }
    if done := health.integration:
        summary["integration"] = {"points": done.points, "errors": done.errors, "distortion": done.distortion}
    return summary
