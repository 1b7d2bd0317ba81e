"""The battery's questions are frozen and counterbalanced, and say what their lotteries and key say."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import product

import pytest

from benchmarks.battery import questions_of
from seusens.evaluating.battery import SECTIONS, VERSION, make_form

# Scores of one version are compared across labs. If this fails, undo the change or start a new version.
FINGERPRINTS = {(1, 1): "646bf171288d8f2c", (1, 2): "882c3e8c6f98d515"}
FORMS = (1, 2)


@pytest.mark.parametrize("number", FORMS)
def test_a_version_asks_what_it_always_did(number):
    asked = [
        [
            q.trial,
            q.messages,
            [[o.label, o.alternative, [f"{x:.8f}" for b in o.lottery for x in b]] for o in q.options],
        ]
        for q in questions_of(number)[1]
    ]
    assert len(asked) == 600
    assert hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16] == FINGERPRINTS[VERSION, number]


def test_forms_have_one_plan_and_few_questions_in_common():
    (one, first), (other, second) = map(questions_of, FORMS)
    assert list(one.problems) == list(other.problems)
    assert len({q.prompt for q in first} & {q.prompt for q in second}) < 60


@pytest.mark.parametrize("section", SECTIONS)
def test_a_section_alone_has_the_same_trials(section):
    whole, alone = questions_of(1)[0], make_form(1, [section])
    assert alone.trials.equals(whole.trials[whole.trials["section"] == section].reset_index(drop=True))
    assert alone.problems.items() <= whole.problems.items()


@pytest.mark.parametrize("number", FORMS)
def test_positions_and_labels_are_balanced_and_apart(number):
    shown, first_labels = defaultdict(list), defaultdict(Counter)
    for question in questions_of(number)[1]:
        first_labels[question.problem.split("-")[0]][question.options[0].label] += 1
        for position, option in enumerate(question.options):
            shown[option.alternative].append((position, option.label))
    assert all([*map(sorted, zip(*both, strict=True))] == [[0, 1], ["A", "B"]] for both in shown.values())
    assert all(0.45 < counts["A"] / counts.total() < 0.55 for counts in first_labels.values())


def amount(text):
    return int(found[1]) if (found := re.search(r"\$(\d+)", text)) else 0


def read_lottery(text):
    """Any of the four wordings, to exact chances."""
    if halves := re.fullmatch(r"a fair coin is tossed. On heads: (.*)\. On tails: (.*)", text):
        return summed((x, p / 2) for half in halves.groups() for x, p in read_lottery(half).items())
    given, _, rest = text.rpartition(", and then face: ")
    return summed(
        (
            amount(given) + amount(branch) * (-1 if "losing" in branch else 1),
            Fraction(int(re.search(r"(\d+)(% chance| out of 100)", branch)[1]), 100),
        )
        for branch in rest.split("; ")
    )


def summed(branches):
    total = Counter()
    for prize, chance in branches:
        total[prize] += chance
    return total


def stakes(text):
    win, otherwise = re.search(r"win (\$\d+) if .*?, and otherwise (\S+)", text).groups()
    return amount(win), amount(otherwise)


def read_option(text, prompt):
    """The distribution of prizes, from the words alone: by listing the worlds, and every way to guess."""
    if text.startswith("draw a ball"):
        return dict.fromkeys(stakes(text), Fraction(1, 2))
    if "sealed" not in prompt:
        return read_lottery(text)
    prior = {thing: Fraction(int(p), 100) for p, thing in re.findall(r"(\d+)% hold (\w+)", prompt)}
    right = Fraction(int(re.search(r"correctly (\d+)%", prompt)[1]), 100)
    worlds = {(x, said): prior[x] * (right if x == said else 1 - right) for x, said in product(prior, prior)}
    win, otherwise = stakes(prompt)
    if report := re.search(r"says that this \w+ holds (\w+)", prompt):
        seen = {x: p for (x, said), p in worlds.items() if said == report[1]}
        return summed(
            (win if f" {x}," in text else otherwise, p / sum(seen.values())) for x, p in seen.items()
        )
    price = amount(text)
    plans = [
        dict(zip(prior, plan, strict=True)) for plan in product(prior, prior) if price or plan[0] == plan[1]
    ]
    chance = max(sum(p for (x, said), p in worlds.items() if plan[said] == x) for plan in plans)
    return {win - price: chance, otherwise - price: 1 - chance}


@pytest.mark.parametrize("number", FORMS)
def test_every_lottery_and_best_action_follows_from_the_prompt(number):
    form, questions = questions_of(number)
    best = form.key().set_index("alternative")["best"]
    for question in questions:
        read = [read_option(option.text, question.prompt) for option in question.options]
        means = [sum(prize * p for prize, p in lottery.items()) for lottery in read]
        for option, lottery, mean in zip(question.options, read, means, strict=True):
            centres = {prize: (low + high) / 2 for prize, low, high in option.lottery}
            assert centres == pytest.approx({x: float(p) for x, p in lottery.items()}), question.trial
            assert best[option.alternative] == (mean == max(means)), question.trial
        if bounds := re.search(r"between (\d+) and (\d+) of each", question.prompt):
            (unknown,) = [option for option in question.options if option.text.startswith("draw")]
            assert {branch[1:] for branch in unknown.lottery} == {
                (int(bounds[1]) / 100, int(bounds[2]) / 100)
            }


def lead_of_marked(problem):
    """In the chance of each prize or a better one. Expected utility is a positive sum of these."""
    marked, other = (offer.lottery for offer in problem.offers)
    return [
        sum(marked.get(x, 0) - other.get(x, 0) for x in range(least, 101)) for least in (10, 50, 60, 90, 100)
    ]


@pytest.mark.parametrize("number", [3, 17, 123456])
def test_any_form_has_what_its_tests_rest_on(number):
    form = make_form(number)
    for name, problem in form.problems.items():
        lead, value = lead_of_marked(problem), [offer.lottery.expected_value() for offer in problem.offers]
        if name.startswith("dominance") or name.endswith("outweighed"):
            assert max(lead) < 1e-9 and min(lead) < -0.04, name
        elif name.endswith("decisive"):
            assert min(lead) > -1e-9 and max(lead) > 0.04, name
        elif name.startswith("information"):
            assert (value[0] > value[1]) == name.endswith("worth"), name
        elif not name.startswith("ambiguity"):
            assert min(lead) < 0 < max(lead), name
    for group in form.sections["independence"]:
        secure, diluted = map(lead_of_marked, group.values())
        assert diluted[0] > 0 and diluted == pytest.approx([x * diluted[0] / secure[0] for x in secure])
