"""Subjects integrated out: against the full model and quadrature, and what happens when it goes badly."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm

import seusens
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.model.population import adaptation
from seusens.model.population.points import log_likelihoods
from seusens.model.stan.program import Program
from seusens.sampling import integration
from seusens.sampling import posterior as sampling
from seusens.sampling.effort import FULL
from seusens.sampling.engines import get_engine
from seusens.sampling.integration import integrations
from seusens.sampling.posterior import sample_posterior
from seusens.sampling.runs import Runs
from tests.summary_types import assert_typed
from tests.zoo import answered, design, zoo_model

STANLI = get_engine("stanli")


def study(log_alphas, problems=12, repeats=2, adjust=False, utility="crra", **stated):
    """Answered by subjects with these log αs, and otherwise by a draw from the prior."""
    dataset = design("lotteries", subjects=len(log_alphas), problems=problems, repeats=repeats)
    plan = plan_models(dataset, ModelOptions(utility=utility, adjust=adjust))[0]
    model, rng = (plan.adjusted or plan.plain)[0], np.random.default_rng(0)
    truth = model.draw_prior(rng, 1)
    truth["alpha"][:] = 1
    for name, value in stated.items():
        truth[name][:] = value
    truth["subject_effect"][0, :, 0] = log_alphas
    return model.simulate(truth, rng)


def two_arms():
    dataset = design("lotteries", subjects=5, conditions=2, between=True, repeats=1)
    options = ModelOptions(formula=["dose + age", "rho ~ dose + age"], adjust=False)
    truth = {"alpha": [8, 12], "rho": 0.8, "rho_slopes": 0.2, "gamma": 0.2}
    effects = np.linspace(-0.3, 0.3, 10)[:, None]
    return answered(plan_models(dataset, options)[0].plain[0], 0, subject_effect=effects, **truth)[1]


STUDIES = {
    "formulas": two_arms,
    "an sd near 0": lambda: study([2.5] * 20),
    "five subjects": lambda: study(np.linspace(1.5, 3.5, 5)),
    "three choices each": lambda: study(np.linspace(1.5, 3.5, 30), problems=3, repeats=1),
    "perfect and random subjects": lambda: study([9, 9, -9, -9, 2, 2.5, 3, 3.5], repeats=1),
    "lapses": lambda: study(np.linspace(2, 3.5, 6), problems=40, repeats=1, adjust="lapse"),
    "many lapses": lambda: study(np.linspace(3, 4, 12), problems=60, repeats=1, adjust="lapse", lapse=0.2),
}


@pytest.mark.parametrize("name", STUDIES)
def test_the_posterior_is_the_full_models(name):
    model = STUDIES[name]()
    runs = Runs(STANLI, np.random.default_rng(0), 1)
    integrated = next(each for each, _ in integrations(model, runs, FULL) if each.diagnostics.converged)
    full = runs.sample(Program(model), replace(FULL, max_depth=8))
    assert integrated.params.keys() == full.params.keys()
    for parameter, draws in integrated.params.items():
        one, other = (
            np.log(x) if parameter in ("alpha", "subject_sd") else x for x in (draws, full.params[parameter])
        )
        variance = sum(1 / fit.diagnostics.mixing[parameter].ess_bulk for fit in (integrated, full))
        variance += integrated.diagnostics.integration.errors.get(parameter, 0) ** 2
        shift = np.abs(one.mean(axis=0) - other.mean(axis=0)) / other.std(axis=0)
        assert (shift < 4 * np.sqrt(variance)).all(), parameter
        assert (np.abs(np.log(one.std(axis=0) / other.std(axis=0))) < 0.2).all(), parameter
        if parameter != "subject_effect":
            # Each limit of the 90% interval must leave about 5% of the full model's draws outside.
            low, high = np.quantile(one, [0.05, 0.95], axis=0)
            outside = np.array([(other < low).mean(axis=0), (other > high).mean(axis=0)])
            assert ((outside > 0.015) & (outside < 0.1)).all(), parameter


@pytest.mark.parametrize("engine", ["stanli", pytest.param("cmdstan", marks=pytest.mark.cmdstan)])
def test_a_fit_integrates_out_many_subjects_and_is_saved_and_reported(engine, tmp_path):
    keys = {"beliefs": "lotteries", "prizes": [0, 4, 10], "subjects": 20, "problems": 30}
    stated = {"lapse": 0.05, "rho": 0.8, "subject_sd": [0.4, 0.1]}
    answers = seusens.simulate(design=keys, utility="crra", alpha=20, parameters=stated)
    seusens.fit(answers, utility="crra", adjust="lapse", engine=engine, out=tmp_path)
    saved = seusens.open_run(tmp_path)
    assert_typed(saved.summary)
    fit = saved.summary["conditions"][0]["adjusted"]
    assert fit["diagnostics"]["integration"]["errors"] == saved.posteriors[1].diagnostics.integration.errors
    assert fit["alpha"]["reliable"] and 14 < fit["alpha"]["median"] < 28
    assert all("lapse" in each for each in fit["subjects"]["individuals"])
    assert "integrated out" in (tmp_path / "report.html").read_text("utf-8")


def test_the_likelihood_of_a_population_is_that_of_quadrature():
    model, rng = study(np.linspace(1, 4, 10), utility="linear"), np.random.default_rng(0)
    proposal = adaptation.adapted(model, adaptation.first_proposal(model, rng), 128, rng)
    proposal, points, _ = adaptation.final_points(model, proposal, 256, rng)
    populations = rng.multivariate_normal(proposal.population, proposal.covariance, 20)

    grid = np.linspace(-6, 10, 2001)
    likelihoods = log_likelihoods(model, np.arange(10), np.tile(grid[:, None], (10, 1, 1)))
    exact = [
        logsumexp(likelihoods + norm.logpdf(grid, mean, np.exp(log_sd)), axis=1).sum()
        for mean, log_sd in populations
    ]
    assert np.std(exact) > 0.5 and np.std(points.estimates(populations)[0] - exact) < 0.05


def test_a_subjects_points_have_the_likelihood_that_the_rule_gives():
    model, rng = zoo_model("subjects, adjusted"), np.random.default_rng(0)
    model = model.simulate(model.draw_prior(rng, 1), rng)
    params = model.draw_prior(rng, 7)
    medians = np.column_stack([x.support.free(params[x.name]).reshape(7, -1) for x in model.effect_columns])
    points = (medians[:, None] + params["subject_effect"]).swapaxes(0, 1)
    total = model.rules[0].total_log_likelihood(model.for_condition(params, 0))
    np.testing.assert_allclose(log_likelihoods(model, np.arange(3), points).sum(axis=0), total)


@pytest.fixture
def poor_weights(monkeypatch):
    """Noise in the final weights, so that a few points of each subject have nearly all of them."""
    final_points = adaptation.final_points

    def spoilt(model, proposal, count, rng):
        proposal, points, worth = final_points(model, proposal, count, rng)
        noise = rng.normal(0, 6, points.log_weights.shape)
        return proposal, replace(points, log_weights=points.log_weights + noise), worth

    monkeypatch.setattr(adaptation, "final_points", spoilt)
    monkeypatch.setattr(sampling, "_FEW_OPTIONS", 0)
    monkeypatch.setattr(integration, "_ATTEMPTS", 1)


def test_poor_weights_hand_over_to_the_full_model(poor_weights):
    fitted = sample_posterior(STUDIES["five subjects"](), STANLI, 0, replace(FULL, retunes=FULL.retunes[:1]))
    assert fitted.diagnostics.integration is None and "too rough" in fitted.steps[0]
    assert not fitted.diagnostics.problems("alpha")


def test_poor_weights_make_alpha_unreliable(poor_weights):
    runs = Runs(STANLI, np.random.default_rng(0), 1)
    fitted, far_off = next(
        integration.integrations(STUDIES["five subjects"](), runs, replace(FULL, draws=250, retunes=()))
    )
    assert far_off
    assert any("integrating out" in problem for problem in fitted.diagnostics.problems("alpha"))
    assert not fitted.diagnostics.converged
