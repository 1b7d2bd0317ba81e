"""Every check that needs no refit."""

from typing import Protocol

import numpy as np

from seusens.analysis.owners import Owners
from seusens.analysis.predictive.check import LEVEL, Check, about
from seusens.analysis.predictive.direction import DirectionCheck
from seusens.analysis.predictive.faults import Fault, Probe, faults_of
from seusens.analysis.predictive.kinds import two_kinds_check
from seusens.analysis.predictive.published import published_checks
from seusens.analysis.predictive.scores import Fitted, fitted_blocks
from seusens.analysis.predictive.subjects import SubjectCheck
from seusens.analysis.predictive.tails import Moments
from seusens.analysis.predictive.weighting import WeightingCheck
from seusens.model.parameters import Params
from seusens.model.rule import Rule


class _Aimed(Protocol):
    """A check that takes the draws block by block."""

    applies: bool

    def add(self, fitted: Fitted) -> None: ...

    def result(self) -> Check: ...


def cheap_checks(rule: Rule, params: Params, rng: np.random.Generator) -> list[Check]:
    """The published statistics, then a check for each fault that this design can show."""
    return [*published_checks(rule, params, rng), *aimed_checks(rule, params, rng)]


def aimed_checks(rule: Rule, params: Params, rng: np.random.Generator) -> list[Check]:
    merged = rule.merged
    aimed: list[_Aimed] = [*map(FaultCheck, faults_of(merged, params)), WeightingCheck(merged)]
    if len(rule.choices.subjects) > 1 and not rule.spec.subjects:
        aimed.append(SubjectCheck(rule, rng))
    aimed = [check for check in (*aimed, DirectionCheck(merged, Owners.of(merged, False))) if check.applies]
    for fitted in fitted_blocks(merged, params):
        for check in aimed:
            check.add(fitted)
    return [*(check.result() for check in aimed), *two_kinds_check(rule, params)]


class FaultCheck:
    """The posterior mean of each probe's tail probability. The least decides, corrected for their number."""

    applies = True

    def __init__(self, fault: Fault) -> None:
        self._fault = fault
        self._subjects: list[str] = []
        self._blocks: list[np.ndarray] = []

    def add(self, fitted: Fitted) -> None:
        probes = self._fault.probes(fitted)
        self._subjects = [probe.what for probe in probes]
        self._blocks.append(np.array([_measured(probe, fitted) for probe in probes]))

    def result(self) -> Check:
        fault, means = self._fault, np.concatenate(self._blocks, axis=2).mean(axis=2)
        advice = [text for text in (fault.if_more, fault.if_fewer) if text]
        tails = means[:, : len(advice)]
        probe, side = np.unravel_index(tails.argmin(), tails.shape)
        p_value, (seen, expected) = min(1.0, float(tails.min()) * tails.size), means[probe, 2:].tolist()
        message = (
            f"{self._subjects[probe]} was chosen {_times(seen)}, where the model expects {about(expected)}."
        )
        passed = p_value >= LEVEL
        return Check(fault.name, passed, p_value, message + f" {advice[side]}" * (not passed), seen, expected)


def _measured(probe: Probe, fitted: Fitted) -> np.ndarray:
    """The upper and lower tails, and the event's observed and expected counts: (4, draws)."""
    counts, event = fitted.rule.choices.counts, np.broadcast_to(probe.event, fitted.p.shape)
    score = fitted.unexplained(event if probe.score is None else probe.score)
    tails = Moments.of(score, fitted.expected).tails(np.einsum("dts,ts->d", score, counts))
    seen, expected = np.einsum("dts,ts->d", event, counts), np.einsum("dts,dts->d", event, fitted.expected)
    return np.array([*tails, seen, expected])


def _times(count: float) -> str:
    """The count is a posterior mean, which is not whole if the options counted depend on the draw."""
    whole = round(count)
    times = "once" if whole == 1 else f"{whole:,} times"
    if abs(count - whole) < 0.05:
        return times
    return f"about {times}" if whole else "less than once"
