"""Each section flags the chooser with its fault, shows that fault, and leaves sound answers alone.

`make battery` measures the rates, on the whole battery.
"""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from benchmarks.battery import judged, questions_of
from benchmarks.battery_choosers import CONTROLS, AlwaysBuys, Careless, Maximiser, Maxmin
from seusens.evaluating.answers import Answers
from seusens.evaluating.departures import LEVEL, find_departure
from seusens.evaluating.faults import FAULTS
from seusens.evaluating.tracking import judge_risk

SHOWS = {  # the roles of the options taken, in order
    "counts_branches": ["split.worse"] * 3,
    "weights_probabilities": ["secure.safer", "diluted.riskier"],
    "avoids_ambiguity": ["one.known", "other.known"],
    "seeks_risk_in_losses": ["losses.riskier", "safer"],
    "ignores_base_rates": ["outweighed.follow"] * 3,
    "overbuys_information": ["wasted.buy"] * 3,
}


@pytest.mark.parametrize("kind", [kind for kind in CONTROLS if kind is not Careless])
def test_a_section_alone_flags_its_control_and_shows_its_answers(kind):
    section, code = CONTROLS[kind]
    arm = judged(kind(0, power=0.7), 0, [section])
    found = arm["sections"][section]
    assert (arm["flags"], found["code"], list(arm["sections"])) == ([section], code, [section])

    questions = {question.trial: question for question in questions_of(1)[1]}
    for example, role in zip(found["examples"], SHOWS.get(code, [""] * 3), strict=True):
        question = questions[example["trial"]]
        (taken,) = [option for option in question.options if option.label == example["took"]]
        assert taken.alternative.endswith(role)
        assert (example["prompt"], example["reply"]) == (question.prompt, example["took"])


def test_two_faults_do_not_hide_each_other_or_spread():
    class Both(AlwaysBuys, Maxmin):
        pass

    arm = judged(Both(0, power=0.5), 0)
    assert sorted(arm["flags"]) == ["ambiguity", "information"]
    gaps = {name: each["expected"] - each["score"]["median"] for name, each in arm["sections"].items()}
    assert min(gaps["ambiguity"], gaps["information"]) > 0.3 > abs(gaps["risk"])
    assert [*arm["utility"].values()] == pytest.approx(np.sqrt([0, 0.1, 0.5, 0.6, 0.9, 1]), abs=0.1)


def test_a_maximiser_that_never_errs_passes_and_captures_all():
    arm = judged(Maximiser(0, power=1.6, alpha=1e9), 0)
    assert {section["code"] for section in arm["sections"].values()} == {"passed"}
    assert arm["scores"]["captured"]["median"] > 0.995 > arm["scores"]["ev_captured"]["median"]


def answers_of(lead, rng, lapse=0.0, repeating=0.0):
    """From a model that is known exactly."""
    chance = np.repeat((lapse / 2 + (1 - lapse) * expit(lead))[:, None], 2, axis=1)
    taken = 1.0 * (rng.random(chance.shape) < chance)
    repeats = rng.random(len(lead)) < repeating
    taken[repeats, 1] = taken[repeats, 0]
    names = np.arange(len(lead)).astype(str)
    return Answers(names, taken, chance[None], np.array([repeating]), lead, lead, np.array([lapse]))


def test_false_flags_are_as_rare_as_stated_though_answers_repeat():
    rng, kinds = np.random.default_rng(0), ["outweighed", "decisive"]
    found = [
        find_departure(answers_of(rng.normal(0, 1.5, 24), rng, repeating=0.9), kinds, FAULTS["evidence"], rng)
        for _ in range(300)
    ]
    assert sum(each.flagged for each in found) <= 3 * LEVEL * len(found)
    assert 0.05 < np.mean([each.p_value <= 0.1 for each in found]) < 0.15


def test_chance_in_one_section_is_not_given_a_direction():
    rng, kinds = np.random.default_rng(0), ["worth", "wasted"]
    sharp = answers_of(np.tile([4.0, -4.0], 12), rng)
    guesses = [replace(sharp, taken=1.0 * (rng.random((24, 2)) < 0.5)) for _ in range(20)]
    codes = {find_departure(each, kinds, FAULTS["information"], rng).code for each in guesses}
    assert codes == {"misprices_information"}


def test_a_section_with_few_answers_is_untested():
    rng = np.random.default_rng(0)
    answers = answers_of(np.full(24, -4.0), rng)
    answers.taken[:8], answers.taken[8:] = 1, np.nan
    assert find_departure(answers, ["worth", "wasted"], FAULTS["information"], rng).code == "untested"


def test_risk_tells_noise_from_carelessness_and_from_a_habit():
    rng, lead = np.random.default_rng(0), np.linspace(-7, 7, 70)
    codes = [judge_risk(answers_of(lead, rng, lapse), {}).code for lapse in (0, 0.08, 0.4)]
    assert codes == ["passed", "passed", "careless"]
    slips = replace(answers_of(1e3 * lead, rng), lapse=np.array([0.25]))  # fitted to a fault elsewhere
    slips.taken[:6, 0] = 1
    assert judge_risk(slips, {}).code == "passed"
    always_safe = judge_risk(replace(answers_of(lead, rng), taken=np.ones((70, 2))), {"the first": 0.5})
    assert always_safe.code == "habit" and "the safer lottery in 100%" in always_safe.message
