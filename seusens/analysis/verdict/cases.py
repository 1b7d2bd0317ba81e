"""The verdict on a condition, and one on each of its subjects, by the same rules."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.stats import false_discovery_control

from seusens.analysis.owners import Owners
from seusens.analysis.predictive import LEVEL
from seusens.analysis.predictive.weighting import OWN_LEVEL, own_weighting
from seusens.analysis.verdict.deciding import Case
from seusens.analysis.verdict.departures import Lean, weighting_side
from seusens.analysis.verdict.evidence import Evidence, Fit
from seusens.analysis.verdict.kinds import Standing, Verdict
from seusens.model.parameters import Params
from seusens.model.parts.part import Adjustment
from seusens.model.rule import thinned

_DRAWS = 1000
_TESTED_DRAWS = 30


@dataclass(frozen=True, eq=False)
class Judge:
    """A fit is one condition's rule and draws. No departure is claimed from an `unmixed` parameter."""

    plain: Fit
    adjusted: Fit | None = None
    unmixed: Collection[str] = ()
    standing: Standing = field(default_factory=Standing)

    def condition(self, captured: float | None = None) -> Verdict:
        """`captured` is its score, for the message to quote."""
        evidence, own = self._evidence(by_subject=False), self._adjustments(self._fits[-1][1])
        side = 0
        if "weighting" in own:
            side = weighting_side(own["weighting"])
        elif self.standing.failed_checks[:1] == ("weighting",):
            tails = own_weighting(*self._unweighted, evidence.owners)
            side = _sides(tails)[0] * bool(tails.min() < LEVEL)  # or subjects lean both ways
        return Case(evidence, 0, own, Lean(side) if side else None, self.standing, captured).verdict()

    def subjects(self, reliable: dict[int, bool]) -> list[Verdict]:
        """For these subjects, given whether each one's own draws are reliable."""
        rule, params = self._fits[-1]
        evidence, values = self._evidence(by_subject=True), rule.subject_params(thinned(params, _DRAWS))
        adjustments = self._adjustments(values)
        # The shape of the population is no fault in the account of any one subject.
        failed = tuple(name for name in self.standing.failed_checks if name != "two_kinds")
        leans = self._leans(list(reliable), adjustments.get("weighting"))
        return [
            Case(
                evidence,
                subject,
                {name: x[:, subject] for name, x in adjustments.items()},
                lean,
                replace(self.standing, converged=self.standing.converged and sound, failed_checks=failed),
            ).verdict()
            for (subject, sound), lean in zip(reliable.items(), leans, strict=True)
        ]

    @cached_property
    def _fits(self) -> list[Fit]:
        return [(rule.merged, params) for rule, params in filter(None, (self.plain, self.adjusted))]

    @property
    def _unweighted(self) -> Fit:
        """The richest fit that takes probabilities as stated."""
        return [fit for fit in self._fits if "weighting" not in fit[1]][-1]

    def _evidence(self, by_subject: bool) -> Evidence:
        return Evidence(self._fits, Owners.of(self._fits[0][0], by_subject))

    def _adjustments(self, values: Params) -> Params:
        names = (each.name for each in self._fits[-1][0].spec.parameters_of(Adjustment))
        return {name: values[name] for name in names if name in values and name not in self.unmixed}

    def _leans(self, subjects: list[int], gamma: np.ndarray | None) -> list[Lean | None]:
        """From each one's γ and own answers. With no γ to confirm them, the answers face a sterner test."""
        rule, params = self._unweighted
        tails = own_weighting(rule, thinned(params, _TESTED_DRAWS), Owners.of(rule, by_subject=True))[
            :, subjects
        ]
        p_values = np.minimum(2 * tails.min(axis=0), 1)
        if gamma is None:
            found = false_discovery_control(p_values) < OWN_LEVEL
            return [Lean(side) if clear else None for side, clear in zip(_sides(tails), found, strict=True)]
        sides = (weighting_side(gamma[:, subject]) for subject in subjects)
        return [
            Lean(side, borrowed=bool(p >= OWN_LEVEL or side != own)) if side else None
            for side, own, p in zip(sides, _sides(tails), p_values, strict=True)
        ]


def _sides(tails: np.ndarray) -> list[int]:
    """−1 where the answers lean to γ below 1, and 1 where they lean above."""
    return np.sign(tails[0] - tails[1]).astype(int).tolist()
