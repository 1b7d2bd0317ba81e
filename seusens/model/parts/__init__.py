"""The parts that a model is made of. `part.py` says what one is."""

# ruff: noqa: F401
from typing import TypeVar

# Parts of one kind act, and are listed, in this order.
from seusens.model.parts import ordered, linear, crra, cara, loss_aversion  # isort: skip
from seusens.model.parts import size_slope, omega, kappa, scale  # isort: skip
from seusens.model.parts import lapse, position, repetition, weighting, ambiguity  # isort: skip
from seusens.model.parameters import FRAME, Parameter
from seusens.model.parts.part import PARTS, Part

Kind = TypeVar("Kind", bound=Part)


def parts_of(kind: type[Kind]) -> dict[str, Kind]:
    return {name: part for name, part in PARTS.items() if isinstance(part, kind)}


def declared() -> dict[str, Parameter]:
    """Every parameter that any model can have, by name."""
    return {each.name: each for each in (*FRAME, *(x for part in PARTS.values() for x in part.parameters))}


def noun(name: str) -> str:
    """How a sentence names a part. A saved run may have one that is not at hand."""
    return PARTS[name].noun if name in PARTS else name
