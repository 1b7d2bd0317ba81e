import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from seusens.analysis.verdict import Judge
from seusens.analysis.verdict.habits import label_ranks
from seusens.checks.controls import CONTROLS, score_controls
from seusens.data.load import load
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.settings import RunSettings
from tests.people import answered, gambles
from tests.ppc.planted import answered_by, answered_with, fitted, plan_on
from tests.zoo import ZOO, zoo_model


def verdict(plain, adjusted=None, unmixed=()):
    return Judge(plain, adjusted, unmixed).condition()


def verdict_on(plan, answers, adjusted=True):
    models = [plan.plain[0], plan.adjusted[0]][: 1 + adjusted]
    return verdict(*(fitted(replace(model, conditions=answers.conditions)) for model in models))


def control_on(plan, name, **options):
    return verdict_on(plan, CONTROLS[name].answer(plan.plain[0], np.random.default_rng(0)), **options)


@pytest.fixture(scope="module")
def ellsberg(shared):
    folder = shared / "studies" / "gpt4o_ellsberg"
    data = load(folder / "choices.csv", lotteries=folder / "lotteries.csv", where={"temperature": 0.7})
    return plan_models(data, ModelOptions())[0]


@pytest.mark.parametrize("name", [name for name in CONTROLS if name != "weighting"])
def test_each_control_is_named_on_the_ellsberg_design(ellsberg, name):
    found = control_on(ellsberg, name, adjusted=name != "maximiser")  # whose adjusted fit is slow
    assert found.code == CONTROLS[name].code
    assert found.seu_sensitive is (name in ("maximiser", "softmax", "lapsing"))


def test_the_weighting_control_is_named_on_gambles_with_varied_chances():
    plan = plan_models(load(gambles(150, 0).assign(choice="A")), ModelOptions())[0]
    assert control_on(plan, "weighting").code == "weights_probabilities"


def test_repeats_help_to_name_a_random_chooser_unless_they_are_copies(ellsberg):
    def codes(copying):
        values = {"alpha": 1e-9, "repetition": copying, "spec": {"adjustments": ("repetition",)}}
        answers = (answered_by(ellsberg.plain[0], np.random.default_rng(i), **values) for i in range(10))
        return [verdict_on(ellsberg, each, adjusted=False).code for each in answers]

    assert codes(0).count("random") >= 9
    assert "inconclusive" in codes(1)


def test_repeats_of_a_short_list_beat_chance_unless_they_are_copies():
    p = np.arange(1, 11) / 10
    safe = {"A_x1": 2, "A_p1": p, "A_x2": 1.6, "A_p2": 1 - p}
    rows = pd.DataFrame(safe | {"B_x1": 3.85, "B_p1": p, "B_x2": 0.1, "B_p2": 1 - p})
    trials = answered(pd.concat([rows] * 40), np.random.default_rng(0), alpha=100, rho=0.5)
    for answers, code in ((trials, "softmax"), (pd.concat([trials[:10]] * 40), "inconclusive")):
        plan = plan_models(load(answers), ModelOptions())[0]
        assert verdict_on(plan, plan.plain[0]).code == code


def test_no_departure_is_claimed_from_chains_that_disagree():
    plan = plan_on()
    answers = CONTROLS["lapsing"].answer(plan.plain[0], np.random.default_rng(0)).conditions
    fits = [fitted(replace(model, conditions=answers)) for model in (plan.plain[0], plan.adjusted[0])]
    assert (verdict(*fits).code, verdict(*fits, ["lapse"]).code) == ("lapsing", "softmax")


def test_gpt4o_tracks_utility_and_avoids_ambiguity(ellsberg):
    found = verdict_on(ellsberg, ellsberg.plain[0])
    assert (found.code, found.seu_sensitive) == ("ambiguity_averse", True)


@pytest.mark.parametrize("name", ["always-first", "lowest-id", "minimiser", "random"])
def test_the_plain_model_alone_is_not_fooled(name):
    found = control_on(plan_on(), name, adjusted=False)
    assert (found.code, found.seu_sensitive) == (CONTROLS[name].code, False)


def test_inferred_beliefs_claim_only_consistency():
    found = control_on(plan_on("features"), "softmax", adjusted=False)
    assert (found.code, found.seu_sensitive) == ("consistent", None)


def test_fixed_rankings_unrelated_to_utility_are_seldom_called_sensitive():
    plan, rng = plan_on(problems=200, repeats=1), np.random.default_rng(0)
    codes = []
    for liking in rng.normal(0, 5, (10, 20)):
        answers = answered_with(plan.plain[0], rng, lambda _, rule, x=liking: x[rule.choices.menus])
        codes.append(verdict_on(plan, answers, adjusted=False).code)
    assert codes.count("other_ranking") >= 8


def test_a_design_that_always_shows_the_best_first_cannot_tell():
    plan = plan_on(repeats=1, utility="linear")
    c = plan.plain[0].conditions[0]
    eta = np.where(c.offered, plan.plain[0].rules[0].menu_eta({"alpha": np.ones(1)})[0], -1)
    sorted_menus = replace(c, menus=np.take_along_axis(c.menus, np.argsort(-eta, axis=1), axis=1))
    model = replace(plan.plain[0], conditions=(sorted_menus,))
    found = verdict(fitted(CONTROLS["always-first"].answer(model, np.random.default_rng(0))))
    assert (found.code, found.seu_sensitive) == ("confounded", None)


def test_four_choices_are_too_few():
    assert control_on(plan_on(problems=4, repeats=1), "maximiser", adjusted=False).code == "inconclusive"


def test_ids_sort_as_people_sort_them():
    assert label_ranks(np.array(["a10", "A2", "b", "7", "a2x"])).tolist() == [3, 1, 4, 0, 2]


@pytest.mark.parametrize("name", ZOO)
def test_controls_answer_every_design(name):
    model = zoo_model(name)
    for control in CONTROLS.values():
        answers = control.answer(model, np.random.default_rng(0)).conditions
        for own, asked in zip(answers, model.conditions, strict=True):
            assert ((own.counts * asked.offered).sum(axis=1) == asked.answers).all()


def test_scores_leave_out_what_the_design_cannot_show():
    scores = score_controls(plan_on(repeats=1, utility="linear", adjust="lapse"), RunSettings(jobs=1))
    named = {score["name"]: score for score in json.loads(json.dumps(scores, allow_nan=False))}
    assert set(CONTROLS) - set(named) == {"maxmin"}
    assert named["softmax"]["captured_share"]["median"] == pytest.approx(0.8, abs=0.15)
    assert named["lapsing"]["adjusted"]["alpha"]["median"] > 2 * named["lapsing"]["alpha"]["median"]
    assert named["maximiser"]["identified"]
