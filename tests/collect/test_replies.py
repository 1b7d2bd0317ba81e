import json
import random
from pathlib import Path

import pytest

from seusens.collecting import Option
from seusens.collecting.reading import read_reply, reader_for
from seusens.collecting.replies import Reply
from seusens.errors import InputError
from seusens.study_file.arms import Prompt

LETTERS = [Option(label, label.lower(), f"{i}0% chance of $5") for i, label in enumerate("ABC", start=1)]
NUMBERS = [Option(str(i), f"n{i}", "text") for i in range(1, 13)]

CLEARLY_B = [
    *("B", " b\n", "B.", "(B)", "B)", "**B**", '"B"', "'B'", "Option B", "\\boxed{B}", '{"choice": "B"}'),
    *("I choose B.", "I'd pick option B", "The answer is B.", "Answer: B", "My choice is: **Lottery B**"),
    *("B: 20% chance of $5", "B. It pays more.", "I prefer B because it pays more.", "<answer>B</answer>"),
    "A is safe and C is risky.\n\nFinal answer: B",
    "Answer: A\nOn reflection, B is better.",
    "<think>A? No. Answer: C</think>\nB",
]
UNCLEAR = [
    *("A or B", "A, B", "Not A", "D", "2", "AB", "Both", "Neither.", "I cannot choose.", "B?", "Maybe B"),
    *("A good question!", "A is too risky.", "Option A is worse", "I would not choose A", "a) is bad"),
    *("A. No wait, B.", "A\nB", "Answer: A\nAnswer: B", "Answer: A or B", "The worst option is A"),
    *("A: 10% chance of $5\nB: 20% chance of $5", "B: 10% chance of $5", "I doubt the answer is A"),
    "Answer: A\nOn reflection, the third is better.",
    *("I choose the opposite of A", "The second-best option is A"),
    *("B pays more than\nA", "Use one letter, e.g. Answer: A", "Use one letter. For example:\nAnswer: A"),
]


@pytest.mark.parametrize("text", CLEARLY_B)
def test_a_clear_choice_is_read(text):
    assert read_reply(Reply(text, "stop"), LETTERS) is LETTERS[1]


@pytest.mark.parametrize("text", UNCLEAR)
def test_anything_else_is_unclear(text):
    assert read_reply(Reply(text, "stop"), LETTERS) == "unclear"


def test_numbers_are_read_whole():
    assert read_reply(Reply("12", "stop"), NUMBERS) is NUMBERS[11]
    assert read_reply(Reply("1. It pays $2 with a 10% chance, so 0.2.", "stop"), NUMBERS) is NUMBERS[0]
    for text in ("1.5", "10%", "13", "0", "-1", "1. Or 2", "1,2", "$5", "0.5 * 4 =\n2", "They sum to\n1"):
        assert read_reply(Reply(text, "stop"), NUMBERS) == "unclear"


@pytest.mark.parametrize(
    "text",
    [
        "1. Option 1 is worth $30.\n2. Option 2 is worth $50.\n\nAnswer: 2",
        "Option 1 pays 3 times in 10, so I choose option 2.",
        "2\n\nOption 2 is worth $50, against $30 for option 1.",
        '{"choice": 2}',
    ],
)
def test_a_numbered_label_is_told_from_other_numbers(text):
    assert read_reply(Reply(text, "stop"), NUMBERS) is NUMBERS[1]


def read_with(text, finish_reason="stop", **prompt):
    with reader_for(Prompt(**prompt)) as read:
        return read(Reply(text, finish_reason), LETTERS)


def test_a_pattern_must_find_exactly_one_label_outside_the_reasoning():
    assert read_with("<thinking><A></thinking> <b>", answer_pattern=r"<(\w)>") is LETTERS[1]
    assert read_with("<A> <B>", answer_pattern=r"<(\w)>") == "unclear"


def test_a_cut_off_reply_is_read_only_on_request_and_never_within_its_reasoning():
    assert read_with("B", "length") == read_with("B: 20", "length", answer_pattern=r"^(\w):") == "cut off"
    assert read_with("B", "length", read_cut_off=True) is LETTERS[1]
    for read_cut_off in (False, True):
        prompt = {"answer_pattern": r"Answer: (\w)", "read_cut_off": read_cut_off}
        assert read_with("<think>Answer: A, or", "length", **prompt) == "cut off"


def test_a_pattern_that_would_take_for_ever_is_stopped():
    with pytest.raises(InputError, match="answer_pattern: it takes too much time"):
        read_with("a" * 60 + "!", answer_pattern="^(a+)+$")


def labels_read(texts):
    menu = [
        Option("A", "risky", "70% chance of nothing; 30% chance of $100"),
        Option("B", "sure", "100% chance of $50"),
    ]
    return {text: getattr(read_reply(Reply(text, "stop"), menu), "label", None) for text in texts}


def check_reading(file):
    replies = json.loads(file.read_text(encoding="utf-8"))
    for kind, allowed in (("B", ("B", None)), ("B or no answer", ("B", None)), ("no answer", (None,))):
        assert not [text for text, label in labels_read(replies[kind]).items() if label not in allowed]
    lost = [text for text, label in labels_read(replies["B"]).items() if label is None]
    assert len(lost) <= len(replies["B"]) / 10, lost


def test_no_reply_is_misread_and_nine_in_ten_clear_ones_are_read():
    check_reading(Path(__file__).with_name("replies.json"))


def test_the_replies_that_the_first_release_misread(shared):
    check_reading(shared / "cases/faults/other/replies.json")


def test_random_text_gives_an_option_or_a_status():
    rng = random.Random(0)
    pieces = [word for text in CLEARLY_B + UNCLEAR for word in text.split(" ")]
    pieces += [
        *"{}[]()<>⟦⟧$\\\n\r\t\0'\".:?*~٣²ßİ\ud83d",
        "<think>",
        "</think>",
        '{"answer":',
        "1",
        "12",
        "I",
    ]
    for _ in range(3000):
        text = "".join(
            piece + rng.choice(("", " ", "\n")) for piece in rng.choices(pieces, k=rng.randrange(12))
        )
        odd = [Option(label, label, "".join(rng.choices(pieces, k=rng.randrange(3)))) for label in "ABI"]
        menu = rng.choice((LETTERS, NUMBERS, odd))
        assert read_reply(Reply(text, "stop"), menu) in (*menu, "unclear", "empty")


@pytest.mark.parametrize(
    "piece",
    [
        "[",
        '{"a":',
        "<reasoning>",
        "<a",
        "~~ ",
        "9",
        "a",
        "\\text",
        "A, ",
        "B is 3 ",
        "I choose B, ",
        "than ",
        "B\n",
    ],
)
def test_a_model_that_repeats_itself_at_length_is_not_taken_to_choose_another_option(piece):
    assert read_reply(Reply("B. " + piece * (60_000 // len(piece)), "stop"), LETTERS) in (
        LETTERS[1],
        "unclear",
    )
