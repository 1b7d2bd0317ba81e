"""Tokens and money: what the replies in a log used, and what the remaining questions should."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seusens.collecting.answer_log import History
from seusens.collecting.questions import Question
from seusens.collecting.replies import Reply
from seusens.study_file.arms import Arm, Prices
from seusens.study_file.keys import ARM

_PIECE = re.compile(r"[A-Za-z]{1,10}|\d{1,2}|\n+|\S")  # about one token each, in common vocabularies
_TOKENS_A_MESSAGE = 7  # the chat template's
_BARE_ANSWER, _STRUCTURED_ANSWER = 2, 8
_OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens")


class Tokens(NamedTuple):
    input: float
    output: float  # with the reasoning
    reasoning: float = 0
    cached: float = 0  # of the input

    def cost(self, prices: Prices | None) -> float:
        if prices is None:
            return math.nan
        rebate = 0 if prices.cached_input is None else self.cached * (prices.input - prices.cached_input)
        return (self.input * prices.input - rebate + self.output * prices.output) / 1e6


def guessed(question: Question) -> Tokens:
    """With no tokenizer, and for a reply that is only a label."""
    read = sum(_TOKENS_A_MESSAGE + len(_PIECE.findall(message["content"])) for message in question.messages)
    written = _STRUCTURED_ANSWER if "response_format" in question.request else _BARE_ANSWER
    return Tokens(read, min(written, _output_limit(question)))


def used(question: Question, reply: Reply) -> Tokens:
    """As the server counts them, or else as guessed from the words."""
    read, written = reply.prompt_tokens, reply.completion_tokens
    return Tokens(
        guessed(question).input if read is None else read,
        len(_PIECE.findall(reply.text or "")) if written is None else written,
        reply.reasoning_tokens or 0,
        reply.cached_tokens or 0,
    )


def answered(questions: Iterable[Question], history: History) -> list[tuple[Question, Reply]]:
    return [(q, history.answers[q.id].reply) for q in questions if q.id in history.answers]


def usage_of(arms: Mapping[str | None, Arm], questions: list[Question], history: History) -> pd.DataFrame:
    """A row per arm. `uncounted` calls are those whose tokens the server did not state."""
    rows = []
    for name, arm in arms.items():
        replies = answered((question for question in questions if question.arm == name), history)
        total = _total(used(*pair) for pair in replies)
        uncounted = sum(None in (reply.prompt_tokens, reply.completion_tokens) for _, reply in replies)
        rows.append(
            _row(name, len(replies), total)
            | {
                "reasoning_tokens": round(total.reasoning),
                "cost": total.cost(arm.prices),
                "uncounted": uncounted,
            }
        )
    return pd.DataFrame(rows)


def estimate_of(
    arms: Mapping[str | None, Arm], questions: list[Question], waiting: list[Question], history: History
) -> pd.DataFrame:
    """A row per arm, for the `waiting` questions. A condition's replies so far replace the guesses."""
    seen = defaultdict(list)
    for question, reply in answered(questions if waiting else (), history):
        tokens = used(question, reply)
        seen[question.levels].append((tokens.input / guessed(question).input, tokens.output))
    means = {levels: np.mean(each, axis=0).tolist() for levels, each in seen.items()}

    def expected(question: Question) -> Tokens:
        guess = guessed(question)
        ratio, written = means.get(question.levels, (1, guess.output))
        return Tokens(ratio * guess.input, written)

    rows = []
    for name, arm in arms.items():
        own = [question for question in waiting if question.arm == name]
        total, limit = _total(map(expected, own)), sum(map(_output_limit, own))
        rows.append(
            _row(name, len(own), total)
            | {
                "cost": total.cost(arm.prices),
                "cost_at_max_tokens": Tokens(total.input, limit).cost(arm.prices)
                if limit < math.inf
                else math.nan,
                "measured": all(question.levels in means for question in own),
            }
        )
    return pd.DataFrame(rows)


def _row(arm: str | None, calls: int, total: Tokens) -> dict[str, Any]:
    counts = {"calls": calls, "input_tokens": round(total.input), "output_tokens": round(total.output)}
    return counts if arm is None else {ARM: arm, **counts}


def _total(each: Iterable[Tokens]) -> Tokens:
    return Tokens(*map(sum, zip(Tokens(0, 0), *each, strict=True)))


def _output_limit(question: Question) -> float:
    limits = (question.request.get(name) for name in _OUTPUT_LIMITS)
    return next((limit for limit in limits if isinstance(limit, int) and limit > 0), math.inf)
