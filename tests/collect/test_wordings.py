import itertools
import re
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

from seusens.collecting import collect
from seusens.collecting.wording import describe_menu
from seusens.errors import InputError
from seusens.study_file.design_tables import Branch
from seusens.study_file.style import STYLES, Style


def exact(*pairs):
    return tuple(Branch(outcome, p, p) for outcome, p in pairs)


def words(lottery, *others, **style):
    return describe_menu([lottery, *others], Style(**style), "${}".format)[lottery]


def read_back(text):
    """The distribution of final prizes that a reader would work out from the words."""
    given = re.match(r"you are given \$([\d.]+), and then face: ", text)
    stages = re.split(r"\. On \w+: ", text[given.end() if given else 0 :])[-2:]
    found = Counter()
    for phrase in (phrase for stage in stages for phrase in stage.split("; ")):
        share = re.search(r"([\d.]+)%|in (\d+) out of (\d+) cases", phrase)
        chance = Fraction(share[1]) / 100 if share[1] else Fraction(int(share[2]), int(share[3]))
        amount = re.search(r"(winning|losing) \$([\d.]+)", phrase)
        change = Fraction(amount[2]) * (1 if amount[1] == "winning" else -1) if amount else 0
        found[Fraction(given[1] if given else 0) + change] += chance / len(stages)
    return dict(found)


@pytest.mark.parametrize("wording", STYLES["wording"])
def test_every_wording_states_the_true_distribution_exactly(wording):
    rng = np.random.default_rng(0)
    for order in STYLES["outcome_order"] * 40:
        truths = []
        for size, total in zip(rng.integers(1, 5, 2), rng.choice([4, 20, 100, 1000], 2), strict=True):
            counts = 1 + rng.multinomial(total - size, rng.dirichlet(np.ones(size)))
            tenths = rng.choice([-250, -1, 0, 3, 33, 100, 1001], size, replace=False)
            truths.append(
                {
                    Fraction(int(x), 10): Fraction(int(n), int(total))
                    for x, n in zip(tenths, counts, strict=True)
                }
            )
        menu = [exact(*((float(x), float(p)) for x, p in truth.items())) for truth in truths]
        texts = describe_menu(menu, Style(wording=wording, outcome_order=order), "${}".format)
        assert [read_back(texts[lottery]) for lottery in menu] == truths
        assert len({x for text in texts.values() for x in re.findall(r"out of \d+|given \S+", text)}) <= 1


RISKY = exact((0, 0.2), (5, 0.5), (10, 0.3))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (words(RISKY, outcome_order="worst_first"), "20% chance of nothing; 50% chance of winning $5; 30%"),
        (
            words(RISKY, outcome_order="Likeliest first"),
            "50% chance of winning $5; 30% chance of winning $10",
        ),
        (
            words(RISKY, exact((12, 1)), wording="losses"),
            "you are given $12, and then face: 30% chance of losing $2",
        ),
        (
            words(RISKY, wording="two-stage"),
            "a fair coin is tossed. On heads: 60% chance of winning $10; 40%",
        ),
        (words(RISKY, wording="frequencies"), "winning $10 in 30 out of 100 cases; "),
        (words(exact((3, 0.333333), (0, 0.666667)), wording="frequencies"), "winning $3 in 1 out of 3 cases"),
        (words(exact((3, 1e-7), (0, 1 - 1e-7)), wording="frequencies"), "winning $3 in 1 out of 10000000 "),
        (
            words((Branch(4, 0, 0.6),), wording="frequencies"),
            "winning $4 in an unknown number, between 0 and 60,",
        ),
        (words((Branch(4, 0, 0.6), Branch(0, 0.4, 1)), wording="two_stage"), "unknown chance, between 0%"),
    ],
)
def test_how_each_wording_begins(text, expected):
    assert text.startswith(expected)


def test_wordings_and_labels_are_conditions_that_leave_the_lotteries_alone(write_study, tmp_path):
    def by_the_words(question):
        assert all(
            read_back(o.text) == {x: Fraction(str(p)) for x, p, _ in o.lottery} for o in question.options
        )
        return max(question.options, key=lambda o: sum(x * p for x, p in read_back(o.text).items())).label

    conditions = f'wording = {list(STYLES["wording"])}\nlabels = ["numbers", "k, m, r"]'
    study = write_study(conditions=conditions, prompt='label_order = "reversed"')
    result = collect(study, tmp_path / "out", chooser=by_the_words)
    # Expected values: medium 10, small 9, large 8.75.
    assert result.answers["alternative"].value_counts().to_dict() == {"medium": 80, "small": 16}
    assert len({question.prompt for question in result.questions}) == 96
    assert re.findall(r"^(\w): |the (letter)", result.questions[-1].prompt, re.M) == [
        *((label, "") for label in "RMK"),
        ("", "letter"),
    ]


def balanced(tmp_path, **design):
    study = {"design": {"problems": 60, "catch": 0, **design}, "prompt": {"label_order": "balanced"}}
    return collect(study, tmp_path, chooser=str, dry_run=True).questions


@pytest.mark.parametrize(("size", "repeats"), [(2, 2), (2, 4), (3, 3)])
def test_balanced_labels_go_with_neither_a_position_nor_an_option(tmp_path, size, repeats):
    asked = balanced(tmp_path, menu_size=size, repeats=repeats)
    places = Counter((o.label, place) for q in asked for place, o in enumerate(q.options))
    options = Counter((q.problem, o.alternative, o.label) for q in asked for o in q.options)
    assert list(places.values()) == [60 * repeats // size] * size**2
    assert set(options.values()) == {repeats // size}
    more = balanced(tmp_path, menu_size=size, repeats=2 * repeats)
    assert {q.fingerprint for q in asked} <= {q.fingerprint for q in more}


def test_balanced_labels_keep_no_step_with_a_design_that_alternates(questions, tmp_path):
    orders = itertools.cycle([("small", "large"), ("large", "small")])
    rows = [f"{i},{i},{name}" for i in range(400) for name in next(orders)]
    (tmp_path / "design.csv").write_text("\n".join(["trial,problem,alternative", *rows]))
    asked = questions(conditions="", prompt='label_order = "balanced"')
    small_is_a = np.mean([o.label == "A" for q in asked for o in q.options if o.alternative == "small"])
    assert abs(small_is_a - 0.5) < 3 * 0.5 / np.sqrt(200)  # a coin for each block of two


DESIGN = """Trial;Alternative;Wording;Labels;story
1;small;Two stage;B, A;It rains.
1;large;;;
2;small;;;
2;large;;;
"""


def test_a_design_can_word_and_label_each_trial(questions, tmp_path):
    (tmp_path / "design.csv").write_text(DESIGN)
    first, second = questions(
        conditions="", prompt='wording = "losses"\nuser = "{{ trial.story }} {{ menu }}"'
    )
    assert first.prompt.startswith("It rains. B: a fair coin") and first.style.wording == "two_stage"
    assert second.prompt.startswith("A: you are given $50")
    with pytest.raises(InputError, match="wording is both in"):
        questions(conditions='wording = ["losses", "frequencies"]')
    for cell, cause in (("odds", "should be one of percentages"), ("losses", "unlike earlier")):
        (tmp_path / "design.csv").write_text(DESIGN.replace("1;large;", f"1;large;{cell}"))
        with pytest.raises(InputError, match=f"row 3.*{cause}"):
            questions()


def test_a_studys_own_wording_condition_keeps_its_meaning(write_study, tmp_path):
    study = write_study(
        conditions='wording = ["gains", "losses"]', prompt='system = "Think of {{ wording }}."'
    )
    result = collect(study, tmp_path / "out", dry_run=True)
    assert result.questions[0].prompt == result.questions[12].prompt and "built in" in result.notes[0]


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ({"conditions": 'wording = ["percentages", "odds"]'}, "should be one of percentages, frequencies"),
        ({"conditions": 'labels = ["K", "M"]'}, 'each level of labels.*as in "K,M,R"'),
        ({"prompt": 'labels = "K,K"'}, "each label once"),
        ({"prompt": 'labels = "K,M"'}, "3 options, and only 2 labels"),
        ({"prompt": 'wording = "odds"'}, "prompt.wording: should be one of"),
        ({"prompt": 'wording = "losses"', "conditions": 'wording = "frequencies"'}, "wording is in both"),
        (
            {
                "conditions": 'wording = ["losses", "frequencies"]',
                "prompt": 'user = "{{ options[0].lottery }}"',
            },
            "would give the same prompts",
        ),
    ],
)
def test_a_faulty_style_gets_one_clear_error(questions, sections, cause):
    with pytest.raises(InputError, match=cause):
        questions(**sections)
