"""Choosers with one fault each, on designs of 300 choices, or 1,000 where subjects are of two kinds."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd

from seusens.analysis.predictive.dominance import dominated
from seusens.data.load import load
from seusens.model.model import Model
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.model.rule import draw_counts
from seusens.sampling.effort import SHORT
from seusens.sampling.engines import get_engine
from seusens.sampling.posterior import sample_posterior
from tests import people
from tests.zoo import design

EFFORT = replace(SHORT, gradients=0)


@cache
def plan_on(beliefs="lotteries", *, subjects=1, problems=100, repeats=3, **options):
    dataset = design(beliefs, alternatives=20, problems=problems, repeats=repeats, subjects=subjects)
    if beliefs == "features":
        options["consequences"] = 3
    return plan_models(dataset, ModelOptions(**options))[0]


def fitted(model, seed=0):
    return sample_posterior(model, get_engine("stanli"), seed, EFFORT).by_condition()[0]


def answered_by(model, rng, spec=None, **values):
    """`model` on the answers of a chooser with α = 20, who follows it but for `spec` and `values`."""
    chooser = replace(model, spec=replace(model.spec, **(spec or {})))
    truth = chooser.draw_prior(rng, 1)
    values = {"alpha": 20, "delta": 1 / (model.spec.consequences - 1), "rho": 1} | values
    truth |= {
        name: np.broadcast_to(x, truth[name].shape) * 1.0 for name, x in values.items() if name in truth
    }
    return replace(model, conditions=chooser.simulate(truth, rng).conditions)


def answered_with(model, rng, value):
    """Answers by softmax over `value(η, rule)`, with η at evenly spaced utilities."""
    rule, c = model.rules[0], model.conditions[0]
    eta = rule.menu_eta({"alpha": np.ones(1), "delta": np.full((1, 3), 1 / 3)})[0]
    logits = np.where(c.offered, value(eta, rule), -np.inf)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    p = weights / weights.sum(axis=1, keepdims=True)
    return Model(model.spec, (c.with_counts(draw_counts(p[None], c.answers, rng)[0]),))


def _adjusted(term, beliefs="lotteries", **values):
    return lambda rng: answered_by(plan_on(beliefs).plain[0], rng, {"adjustments": (term,)}, **values)


def _by_value(value):
    return lambda rng: answered_with(plan_on().plain[0], rng, value)


def _blind_to_gaps(eta, rule):
    return 2.5 * (eta == np.where(rule.choices.offered, eta, -1).max(axis=1, keepdims=True))


def _likes_dominated(eta, rule):
    return 20 * eta + 4 * dominated(rule)


def _loss_averse(rng):
    return answered_by(plan_on(utility="linear").plain[0], rng, {"loss_aversion": True}, loss_aversion=3)


def _unlike_subjects(rng):
    model = plan_on(subjects=10, problems=30, repeats=1, pool=True).plain[0]
    effects = np.outer(np.linspace(-2, 2, 10), [1, 0, 0])
    return answered_by(model, rng, {"subjects": True}, alpha=10, subject_effect=effects)


def model_of(trials, **options):
    return plan_models(load(trials), ModelOptions(**options))[0].plain[0]


def weighted(trials, rng, gamma, alpha):
    """Answers to `gambles`, whose first prize is the higher one, by Prelec's weights."""
    first = {f"{side}_p1": np.exp(-((-np.log(trials[f"{side}_p1"])) ** gamma)) for side in "AB"}
    seen = trials.assign(**first, **{f"{side}_p2": 1 - first[f"{side}_p1"] for side in "AB"})
    return trials.assign(choice=people.answered(seen, rng, alpha).choice)


def _weighters(subjects, rng):
    trials = pd.DataFrame({"subject": range(subjects)}).merge(people.gambles(300 // subjects, 0), how="cross")
    return model_of(weighted(trials, rng, 0.6, alpha=20 * rng.lognormal(0, 0.3, subjects)[trials.subject]))


def _population(rng, log_alphas):
    """Subjects who make 50 choices each, and differ only in α."""
    model = plan_on(subjects=len(log_alphas), problems=50, repeats=1, utility="linear").plain[0]
    return answered_by(model, rng, alpha=1, subject_effect=np.array(log_alphas)[:, None])


PLANTED = {
    "always first": ("position", _by_value(lambda eta, _: -50 * np.arange(eta.shape[1]))),
    "first favoured, odds × 4": ("position", _adjusted("position", position=[1.4, 0, 0, 0])),
    "10% lapses at α = 80": ("lapses", _adjusted("lapse", lapse=0.1, alpha=80)),
    "10% lapses at α = 80, inferred beliefs": ("lapses", _adjusted("lapse", "features", lapse=0.1, alpha=80)),
    "repeats copied at 0.9": ("repeats", _adjusted("repetition", repetition=0.9)),
    "ambiguity aversion of 1": ("ambiguity", _adjusted("ambiguity", "bounds", ambiguity=1)),
    "losses weigh 3 times": ("loss_aversion", _loss_averse),
    "α from 1.4 to 74 in ten subjects": ("subjects", _unlike_subjects),
    "γ of 0.6": ("weighting", partial(_weighters, 1)),
    "γ of 0.6 in ten subjects": ("weighting", partial(_weighters, 10)),
    "ten subjects at α = 2 and ten at 40": (
        "two_kinds",
        partial(_population, log_alphas=np.log([2, 40] * 10)),
    ),
    "α of 6, 18 and 54 by menu size": (
        "menu_size",
        _by_value(lambda eta, rule: 6 * 3.0 ** (rule.choices.menu_sizes[:, None] - 2) * eta),
    ),
    "as sure of close calls as of clear ones": ("utility_gap", _by_value(_blind_to_gaps)),
    "drawn to dominated options": ("dominated", _by_value(_likes_dominated)),
    "α of −5": ("against_utility", _by_value(lambda eta, _: -5 * eta)),
}
"""By description: the check that should fail, and a function from a generator to the answered model."""
