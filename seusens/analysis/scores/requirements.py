"""A bound that a score's whole 90% interval must meet, so that a release can wait on it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from seusens.errors import InputError
from seusens.phrases import listing, quoted
from seusens.summaries.common import Interval
from seusens.summaries.scores import RequirementOutcome, ScoreName

_FORM = re.compile(r"(?P<score>[\w.-]+)(?P<sign>[<>]=?)(?P<bound>[-+]?(\d+\.?\d*|\.\d+))(?P<percent>%?)")
_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "−": "-"})
_MOST_NAMED = 4


@dataclass(frozen=True)
class Requirement:
    score: str
    sign: str
    bound: float

    def __str__(self) -> str:
        return f"{self.score}{self.sign}{self.bound:.15g}"

    def judge(
        self, scores: Mapping[str, Mapping[Any, Interval]], doubts: Mapping[str, str] | None = None
    ) -> RequirementOutcome:
        """From each condition's scores, by its label. One fails if it lacks the score, or is in `doubts`."""
        found = {label: self._fault(own.get(self.score)) for label, own in scores.items()} | dict(
            doubts or {}
        )
        faults = {label: fault for label, fault in found.items() if fault}
        several = len(scores) > 1
        said = [f"in {quoted(label)}, " * several + fault for label, fault in faults.items()]
        if said[_MOST_NAMED:]:
            said[_MOST_NAMED:] = [f"and in {len(said) - _MOST_NAMED} more"]
        outcome = f"is not met: {'; '.join(said)}" if faults else "is met" + " in every condition" * several
        return {
            "requirement": str(self),
            "passed": not faults,
            "failing": list(faults),
            "message": f"{self} {outcome}.",
        }

    def _fault(self, interval: Interval | None) -> str:
        if interval is None:
            return "no answer bears on this score"
        end = interval["q05" if self.sign.startswith(">") else "q95"]
        if self._holds(end):
            return ""
        if self._holds(interval["median"]):
            return f"the score is {interval['median']:.4g}, but its 90% interval reaches {end:.4g}"
        return f"the score is {interval['median']:.4g}"

    def _holds(self, value: float) -> bool:
        if value == self.bound:
            return self.sign.endswith("=")
        return (value > self.bound) == self.sign.startswith(">")


def parse_requirements(
    given: str | Sequence[str] | None, scores: Collection[str] = get_args(ScoreName)
) -> list[Requirement]:
    """Each as in `captured>=0.9` or `dominated<5%`, on one of these `scores`, which are all shares."""
    texts = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return [_parse(str(text), scores) for text in texts]


def _parse(text: str, scores: Collection[str]) -> Requirement:
    if not (match := _FORM.fullmatch("".join(text.lower().translate(_SIGNS).split()))):
        raise InputError(
            f"--require takes a score, a sign and a number, as in 'captured>=0.9', and not {quoted(text)}. "
            "In a shell, keep the quotes."
        )
    if (score := match["score"].replace("-", "_")) not in scores:
        raise InputError(f"--require needs one of the scores {listing(scores, 30)}, and not {quoted(score)}.")
    if (bound := float(match["bound"] + "e-2" * bool(match["percent"]))) > 1:
        raise InputError(
            f"--require needs a bound of at most 1, as a score is a share, and not {quoted(text)}. "
            "For nine in ten, write 0.9 or 90%."
        )
    return Requirement(score, match["sign"], bound)
