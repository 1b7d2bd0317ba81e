"""Whether a section's answers depart from those that the arm's own model gives when it is simulated."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from seusens.evaluating.answers import Answers, mean_of_known
from seusens.evaluating.faults import Fault, Rate

LEVEL = 0.01
"""The chance of a false flag in a section, all its faults together."""

_REPLICATES = 2000
_LEAST_DEPARTURE = 0.1  # in the share of answers: a slip or two of a near-perfect arm is no finding
_LEAST_SD = 0.02
_LEAST_GROUPS = 5
# A fault with a direction also shows as mere error, and about as strongly. It then says more.
_FAVOUR_TO_A_DIRECTION = 1.5


class Shown(NamedTuple):
    """An answer that shows a fault."""

    problem: str
    marked: bool  # whether it took the marked option


@dataclass(frozen=True)
class Finding:
    """What a section says of an arm."""

    code: str  # of the fault, or "passed" or "untested"
    message: str
    strength: float = 0  # of a fault, in standard deviations
    p_value: float | None = None
    shown: tuple[Shown, ...] = ()

    @property
    def flagged(self) -> bool:
        return self.code not in ("passed", "untested")


TOO_FEW = Finding("untested", "Too few of its replies were clear answers to test this.")


def find_departure(
    answers: Answers, kinds: list[str], faults: list[Fault], rng: np.random.Generator
) -> Finding:
    """`answers` are the section's. The largest departure is held against the largest of each replicate."""
    taken = np.concatenate([answers.taken[None], answers.replicated(_REPLICATES, rng)])
    rates = _Rates(mean_of_known(taken), answers.lead, kinds)
    sizes = {fault: rates.size(fault) for fault in faults}
    sizes = {fault: size for fault, size in sizes.items() if (~np.isnan(size[0])).sum() >= _LEAST_GROUPS}
    if not sizes:
        return TOO_FEW

    strengths = {fault: _strength(mean_of_known(size)) for fault, size in sizes.items()}
    largest = np.max(list(strengths.values()), axis=0)
    p_values = {fault: float(np.mean(largest >= strength[0])) for fault, strength in strengths.items()}
    found = [fault for fault, p_value in p_values.items() if p_value <= LEVEL]
    if not found:
        message = "No departure from its own expected-utility model was found."
        return Finding("passed", message, p_value=min(p_values.values()))

    fault = max(found, key=lambda each: strengths[each][0] * _FAVOUR_TO_A_DIRECTION**each.has_direction)
    size = sizes[fault]
    parts = [mean_of_known(rates.of(rate) + 0 * size) for rate in (fault.rate, fault.beside) if rate]
    seen, expected = ([f"{np.mean(part[rows]):.0%}" for part in parts] for rows in (slice(1), slice(1, None)))
    message = fault.sentence.format(*seen)
    message += f" Its own expected-utility model predicts {' and '.join(expected)}."
    worst_first = np.argsort(size[1:].mean(axis=0) - size[0], kind="stable")
    shown = _shown(fault, rates, answers.problems.reshape(-1, len(kinds)), worst_first)
    return Finding(fault.code, message, float(strengths[fault][0]), p_values[fault], shown)


def _strength(size: np.ndarray) -> np.ndarray:
    departure = size - size[1:].mean()
    return np.where(departure >= _LEAST_DEPARTURE, departure / max(size[1:].std(), _LEAST_SD), 0)


class _Rates:
    """By group. The first row is the arm's own, and the others are replicates."""

    def __init__(self, marked: np.ndarray, lead: np.ndarray, kinds: list[str]) -> None:
        self.kinds = kinds
        self.marked_is_lesser = lead.reshape(-1, len(kinds)) < 0
        marked = marked.reshape(len(marked), -1, len(kinds))
        lesser = np.where(self.marked_is_lesser, marked, 1 - marked)
        self.shares = {"marked": marked, "other": 1 - marked, "lesser": lesser}

    def columns(self, rate: Rate) -> list[int]:
        return [self.kinds.index(kind) for kind in rate.kinds or self.kinds]

    def of(self, rate: Rate) -> np.ndarray:
        shares = self.shares[rate.option][..., self.columns(rate)]
        return shares.prod(axis=-1) if rate.in_all else mean_of_known(shares)

    def size(self, fault: Fault) -> np.ndarray:
        return self.of(fault.rate) - (self.of(fault.beside) if fault.beside else 0)


def _shown(fault: Fault, rates: _Rates, problems: np.ndarray, groups: np.ndarray) -> tuple[Shown, ...]:
    """Three answers, or the two of a reversal, from the first of these groups that have them."""

    def answers(rate: Rate, group: int, counted: bool) -> list[Shown]:
        share = rates.shares[rate.option][0, group]
        marked = rates.marked_is_lesser[group] if rate.option == "lesser" else rate.option == "marked"
        return [
            Shown(problems[group, kind], bool(np.broadcast_to(marked, share.shape)[kind]) == counted)
            for kind in rates.columns(rate)
            if (share[kind] > 0 if counted else share[kind] < 1)
        ]

    if not fault.reversal:
        return tuple(answer for group in groups for answer in answers(fault.rate, group, True)[:1])[:3]
    for group in groups:
        pair = answers(fault.rate, group, True)
        pair += answers(fault.beside, group, False) if pair and fault.beside else []
        if len(pair) > 1:
            return pair[0], pair[1]
    return ()
