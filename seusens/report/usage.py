"""Tokens and money in rows and sentences, for the page and the terminal alike."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from seusens.report.numbers import number
from seusens.report.tables import Rows

Records = Sequence[Mapping[Any, Any]]

_TOKENS = ("calls", "input_tokens", "output_tokens", "reasoning_tokens")
_MONEY = ("cost", "cost_at_max_tokens")
_HEADINGS = {"reasoning_tokens": "of which reasoning", "cost_at_max_tokens": "cost at max_tokens"}


def tokens_table(arms: Records) -> Rows:
    """Of what was used, or of an estimate. With several arms, the last row is their total."""
    keys = [key for key in (*_TOKENS, *_MONEY) if any(_known(arm.get(key)) for arm in arms)]
    total = {key: sum(arm[key] for arm in arms) for key in keys if all(_known(arm.get(key)) for arm in arms)}
    named = "arm" in arms[0]
    rows = [
        [*[row.get("arm", "total")] * named, *(_cell(key, row.get(key)) for key in keys)]
        for row in [*arms, *[total] * (len(arms) > 1)]
    ]
    return ["arm"] * named + [_HEADINGS.get(key, key.replace("_", " ")) for key in keys], rows


def usage_notes(arms: Records) -> list[str]:
    guessed = sum(arm["uncounted"] for arm in arms)
    return [f"The tokens of {guessed:,} calls are guessed, as the server did not count them."] * bool(guessed)


def estimate_notes(arms: Records) -> list[str]:
    notes = []
    if not all(arm["measured"] for arm in arms):
        notes.append(
            "Tokens are guessed from the words, for replies that are only a label. A model that reasons "
            "writes far more: ask a few with --limit N, and the next dry run goes by those."
        )
    if not all(_known(arm["cost"]) for arm in arms):
        notes.append("For the cost, give input and output in [prices], for a million tokens.")
    return notes


def _known(value: float | None) -> bool:
    return value is not None and not math.isnan(value)


def _cell(key: str, value: Any) -> str:
    if not _known(value):
        return ""
    return f"{value:,}" if key in _TOKENS else f"{value:,.2f}" if value >= 1 else number(value)
