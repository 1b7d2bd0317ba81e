"""Users' text, lists and counts as they stand in a message."""

from collections.abc import Iterable


def quoted(item: object) -> str:
    """Users' text for a message: short, and without control characters."""
    text = str(item)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(items: Iterable[object], most: int = 12) -> str:
    shown = [quoted(item) for item in items]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
