"""The chance of each label, from the log-probabilities of the token at which a reply gives its answer."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, permutations
from typing import NamedTuple

from seusens.collecting.questions import Question
from seusens.collecting.replies import LabelChances

_LEAD = re.compile(r"\W*(?:(?:choice|answer|option)\W+)?", re.IGNORECASE)  # as in {"choice": "B"}
_WORD = re.compile(r"\W*(\w+)\W*")
_CONSTRAINTS = ("grammar", "response_format", "guided_choice", "guided_regex", "structured_outputs")
_MOST_UNSEEN = 0.01  # of the labels' mass, that those missing from the top list could hold


class Token(NamedTuple):
    text: str
    top: list[tuple[str, float]]  # the likeliest tokens at its place, with their log-probabilities


def label_chances(tokens: Sequence[Token], question: Question) -> LabelChances | None:
    """At the reply's first word, or its first after a lead such as "Answer:"."""
    lead = _LEAD.match("".join(token.text for token in tokens))
    place = bisect_right(list(accumulate(len(token.text) for token in tokens)), lead.end() if lead else 0)
    labels = [option.label for option in question.options]
    if place == len(tokens) or not tokens[place].top or _one_begins_another(labels):
        return None
    said, top = tokens[place]
    # A server may report the chances before a grammar, which then allows only the spelling that was used.
    constrained = any(name in question.request for name in _CONSTRAINTS)
    chances = dict.fromkeys(labels, 0.0)
    for text, logprob in top:
        label = _word(text)
        if label in chances and not (constrained and text != said.replace(_word(said), label)):
            chances[label] += math.exp(logprob)
    return {
        "said": _word(said) if _word(said) in labels else None,
        "labels": chances,
        "no_label": max(0.0, 1 - sum(chances.values())),
        "top": top,
    }


def shares(chances: LabelChances | None, answer: str) -> dict[str, float] | None:
    """How endless askings would divide among the labels. None where only the sampled `answer` can say."""
    if chances is None or chances["said"] != answer:
        return None
    mass, listed = sum(chances["labels"].values()), [math.exp(logprob) for _, logprob in chances["top"]]
    unseen = min(Counter(chances["labels"].values())[0.0] * min(listed), 1 - sum(listed))
    if not mass or unseen > _MOST_UNSEEN * mass:
        return None
    return {label: chance / mass for label, chance in chances["labels"].items()}


def _word(token: str) -> str:
    return match[1] if (match := _WORD.fullmatch(token)) else ""


def _one_begins_another(labels: list[str]) -> bool:
    """The token 1 may be the start of 12."""
    return max(map(len, labels)) > 1 and any(b.startswith(a) for a, b in permutations(labels, 2))
