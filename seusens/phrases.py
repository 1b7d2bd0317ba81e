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


_QUANTITIES = {
    "alpha": "α",
    "rho": "risk attitude ρ",
    "utilities": "risk attitude",
    "lapse": "the lapse rate",
    "position": "the pull of the first position",
    "repetition": "the share of repeats copied",
    "weighting": "probability weighting γ",
    "ambiguity": "ambiguity aversion",
    "omega": "ω",
    "kappa": "κ",
    "captured": "utility captured",
    "ev_captured": "expected value captured",
    "standard_captured": "the standard's utility captured",
    "dominated": "the share of dominated choices",
    "answered": "the share answered",
}


def quantity_noun(key: str) -> str:
    """How a sentence names a quantity of a summary."""
    return _QUANTITIES.get(key, key.replace("_", " "))
