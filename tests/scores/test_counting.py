"""Scores against counts made by hand, and their intervals against closed forms and known choosers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import seusens
from benchmarks.scored_choosers import STANDARD, Population, answers, true_scores
from seusens.analysis.scores import Standard, replicate, scores_of, tallies, tallies_by_group, tally_of
from seusens.model.options import ModelOptions
from seusens.model.plan import plan_models
from seusens.model.rule import Rule
from seusens.model.spec import Spec

# Expected values are 10, 15, 20, −5 and 10. Of two gambles, the likelier to win dominates.
LOTTERIES = pd.DataFrame(
    [
        ("sure", 10, 1),
        *[("coin", 40, 0.5), ("coin", -10, 0.5)],
        *[("better", 40, 0.6), ("better", -10, 0.4)],
        *[("bad", 40, 0.1), ("bad", -10, 0.9)],
        *[("tie", 40, 0.4), ("tie", -10, 0.6)],
    ],
    columns=["alternative", "outcome", "p"],
)


def long(*trials):
    """Each trial is its options and the times that each was chosen."""
    rows = [(number, name, count) for number, menu in enumerate(trials) for name, count in menu.items()]
    return pd.DataFrame(rows, columns=["trial", "alternative", "chosen"])


def rule_of(choices, lotteries=LOTTERIES, **options):
    options = ModelOptions(**{"utility": "linear", "adjust": False, "pool": True} | options)
    return plan_models(seusens.load(choices, lotteries=lotteries), options)[0].plain[0].rules[0]


def values(found):
    return {name: tally.value for name, tally in found.items()}


ONE = {"alpha": np.ones(1)}
BY_HAND = long(
    {"sure": 1, "coin": 0},
    {"coin": 1, "better": 0, "bad": 0},
    {"better": 1, "bad": 0},
    {"sure": 0, "tie": 1},
    {"sure": 0, "bad": 0},
)


def test_each_score_is_what_a_count_by_hand_gives():
    found = values(tallies(rule_of(BY_HAND), ONE, Standard.parse("0,0.8,1")))
    expected_value = (-2.5 + 5 + 12.5 + 0) / (2.5 + 10 + 12.5 + 0)
    standard = (0.15 + 0.1 + 0.25 - 0.2) / (0.15 + 0.2 + 0.25 + 0.2)
    assert found == pytest.approx(
        {"captured": expected_value, "ev_captured": expected_value, "standard_captured": standard}
        | {"dominated": 1 / 2, "answered": 4 / 5}
    )


def test_captured_goes_by_the_fitted_utility_and_carries_its_uncertainty():
    rule = rule_of(BY_HAND)
    rule = Rule.of(Spec(beliefs="stated", utility="ordered"), rule.choices)
    middles = (0.7, 0.8, 0.9)
    params = {"alpha": np.ones(3), "delta": np.array([[u, 1 - u] for u in middles])}
    each = [
        values(tallies(rule_of(BY_HAND), ONE, Standard(listed=(0, u, 1))))["standard_captured"]
        for u in middles
    ]
    captured = tallies(rule, params)["captured"]
    assert captured.value + captured.shifts == pytest.approx(each)


def test_a_score_that_no_menu_bears_on_is_left_out():
    rule = rule_of(BY_HAND)
    rest, tied = tallies_by_group(rule, ONE, np.array([0, -1, -1, 1]))
    assert (list(rest), tied) == (["captured", "ev_captured"], {})


@pytest.mark.parametrize("scale", [1, 0.37])
def test_counts_score_as_the_answers_that_they_stand_for(scale):
    singly = rule_of(long(*[{"coin": 1, "better": 0}] * 3, {"coin": 0, "better": 1}, {"sure": 1, "bad": 0}))
    merged = singly.merged
    counted = Rule.of(merged.spec, merged.choices.with_counts(merged.choices.counts * scale))
    assert len(counted.choices.menus) < len(singly.choices.menus)
    assert values(tallies(counted, ONE)) == pytest.approx(values(tallies(singly, ONE)))


@pytest.mark.parametrize(("low", "high", "dominated"), [(0.1, 0.4, 1), (0.1, 0.6, None)])
def test_an_urn_is_dominated_only_if_it_is_at_its_best(low, high, dominated):
    rows = [
        ("coin", 40, 0.5, 0.5),
        ("coin", -10, 0.5, 0.5),
        ("urn", 40, low, high),
        ("urn", -10, 1 - high, 1 - low),
    ]
    lotteries = pd.DataFrame(rows, columns=["alternative", "outcome", "p_low", "p_high"])
    found = tallies(rule_of(long({"coin": 0, "urn": 1}, {"urn": 1, "coin": 0}), lotteries), ONE)
    assert values(found).get("dominated") == dominated


def test_each_group_scores_as_it_would_alone():
    choices, lotteries = answers(np.random.default_rng(0), {"a": Population(10)}, 30, subjects=3)
    choices = choices.drop(columns="arm")
    rule = rule_of(choices, lotteries)
    first, second = tallies_by_group(rule, ONE, rule.choices.subject - 1)
    for found, subject in ((first, "a-1"), (second, "a-2")):
        alone = values(tallies(rule_of(choices[choices["subject"] == subject], lotteries), ONE))
        assert values(found) | {"answered": 1} == pytest.approx(alone)


def share(earned, problem=None, subject=None):
    rows = np.arange(len(earned))
    problem, subject = rows if problem is None else problem, 0 * rows if subject is None else subject
    return tally_of(1.0 * earned, np.ones(len(rows)), (problem, rows), (subject, rows))


def ends(tally):
    (interval,) = replicate([tally], np.random.default_rng(0), 40_000).intervals()
    return [interval["q05"], interval["q95"]]


@pytest.mark.parametrize(("events", "size"), [(0, 20), (20, 20), (30, 200), (700, 2000)])
def test_a_plain_share_gets_jeffreys_interval(events, size):
    low, high = stats.beta(events + 0.5, size - events + 0.5).ppf([0.05, 0.95])
    assert ends(share(np.arange(size) < events)) == pytest.approx([low, high], abs=0.05 * (high - low))


def test_a_faultless_record_leaves_room_for_wrong_answers_at_jeffreys_rate():
    right = long(*[{"better": 1, "bad": 0}] * 50).assign(problem=lambda table: table["trial"])
    wrong = stats.beta(0.5, 50.5).ppf(0.95)
    assert ends(tallies(rule_of(right), ONE)["captured"]) == pytest.approx([1 - 2 * wrong, 1], abs=0.003)


def test_copies_of_an_answer_add_no_certainty():
    earned = np.arange(50) < 10
    assert ends(share(np.repeat(earned, 8), np.repeat(np.arange(50), 8))) == pytest.approx(
        ends(share(earned))
    )


def test_with_few_subjects_the_interval_is_students():
    means = np.array([0.42, 0.47, 0.5, 0.52, 0.59])
    tally = share(np.repeat(means, 400), np.tile(np.arange(400), 5), np.repeat(np.arange(5), 400))
    assert ends(tally) == pytest.approx(stats.t.interval(0.9, 4, means.mean(), stats.sem(means)), abs=0.004)


def test_a_difference_is_paired_by_problem():
    hard = np.random.default_rng(0).uniform(0.1, 0.8, 2000)
    rng, weights = np.random.default_rng(1), np.array([1, -1])
    paired = replicate([share(hard + 0.005), share(hard)], rng).contrast(weights)
    apart = replicate([share(hard + 0.005), share(hard[::-1])], rng).contrast(weights)
    assert (paired["median"], apart["median"]) == pytest.approx((0.005, 0.005))
    assert (paired["direction"], apart["direction"]) == ("up", "unclear")


def test_the_interval_of_answered_knows_who_skipped():
    choices, lotteries = answers(np.random.default_rng(0), {"a": Population(10)}, 40, subjects=10)
    widths = []
    for skipped in (choices["subject"] == "a-3", (choices["problem"] + choices.index // 80) % 10 == 0):
        table = choices.assign(chosen=choices["chosen"] * ~skipped).drop(columns="arm")
        answered = tallies(rule_of(table, lotteries), ONE)["answered"]
        assert answered.value == pytest.approx(0.9)
        widths.append(np.ptp(ends(answered)))
    assert widths[0] > 5 * widths[1]


def test_intervals_hold_the_scores_of_a_known_population():
    """Without a fit: at ρ = 1 the fitted utility is known. `make robustness` measures it with fits."""
    population = Population(alpha=15, rho=1, alpha_sd=0.5, lapse=0.1, skipping=0.3)
    truth, rng = true_scores(population, 100_000), np.random.default_rng(0)
    choices, lotteries = answers(rng, {"a": population}, 1500, subjects=12)
    rule = rule_of(choices.drop(columns="arm"), lotteries)
    (scores,) = scores_of([tallies(rule, ONE, Standard.parse(STANDARD))], rng)
    for name, score in scores.items():
        assert abs(score["median"] - truth[name]) < score["q95"] - score["q05"] < 0.2, name
    assert scores.keys() == truth.keys()


@pytest.mark.parametrize(
    ("given", "prizes", "utilities"),
    [
        (" Linear", [-10, 10, 40], [0, 0.4, 1]),
        ("CRRA: 0.5", [-4, 0, 36], [0, 0.25, 1]),
        ("crra:0", [1, 10, 100], [0, 0.5, 1]),
        ("crra:-1", [1, 2, 4], [0, 2 / 3, 1]),
        ("[0, 7, 10]", [0, 1, 2], [0, 0.7, 1]),
        (np.array([-1, 0, 3]), [0, 1, 2], [0, 0.25, 1]),
    ],
)
def test_standards(given, prizes, utilities):
    standard = Standard.parse(given)
    assert standard.utilities(np.array(prizes, float)) == pytest.approx(utilities)
    assert Standard.parse(str(standard)) == standard
