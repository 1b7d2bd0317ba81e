"""From the evidence to one verdict. Rival explanations are tried first, and expected utility last."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seusens.analysis.verdict.departures import Lean, departures, weighting_in_words
from seusens.analysis.verdict.evidence import Evidence
from seusens.analysis.verdict.gains import Gain
from seusens.analysis.verdict.habits import Following
from seusens.analysis.verdict.kinds import Standing, Verdict
from seusens.model.parameters import Params
from seusens.model.rule import Rule

_SIGNIFICANT = 0.005
_DECISIVE = 5.0  # a difference of log-likelihoods
_AS_WELL = 3.0  # what a model's few free parameters gain by luck
_RULING_HABIT = 0.8
_LEAST_HABIT = 0.5
_MOSTLY = 0.9
_FLAT = 0.1  # of a straight line's slope
_Z_SHUFFLED = 2.5
_Z_UNEXPLAINED = 6.0  # high, since the fit has already absorbed any lucky correlation
_PLAIN_GAIN = 0.75  # too much to be luck, however few the alternatives
_SMALL_GAIN = 0.3
_PERFECT_GAIN = 0.99
_ALL_BUT = 0.01
_MAXMIN_MISSES = 0.05
_MOST_COPIED = 0.5  # copies of lucky answers capture no more than their share, well short of a plain gain


@dataclass(frozen=True, eq=False)
class Case:
    """One chooser to be judged: a condition, or a subject."""

    evidence: Evidence
    owner: int
    own: Params  # the draws of its adjustments
    weighting: Lean | None
    standing: Standing
    captured: float | None = None  # its score, where it has one

    def verdict(self) -> Verdict:
        return self._simple_rule() or self._blind_habit() or self._maxmin() or self._by_gain()

    @property
    def _rule(self) -> Rule:
        return self.evidence.fits[-1][0]

    @cached_property
    def _anchored(self) -> bool:
        return bool(self._rule.stated.any())

    @property
    def _gain(self) -> Gain:
        return self.evidence.gains[self.owner]

    @property
    def _habit(self) -> Following:
        return self.evidence.habits[self.owner]

    @property
    def _share(self) -> float:
        return self._gain.share if self.captured is None else self.captured

    @property
    def _gained(self) -> str:
        return f"capture {self._share:.1%} of what a maximiser gains over random choice".replace("-", "−")

    @cached_property
    def _departures(self) -> dict[str, str]:
        return departures(self.own, len(self._rule.choices.subjects) > 1 and not self._rule.spec.subjects)

    @property
    def _also(self) -> str:
        return f" The chooser also {', and '.join(self._departures.values())}." if self._departures else ""

    def _simple_rule(self) -> Verdict | None:
        evidence, at = self.evidence, self.owner
        if not evidence.rules:
            return None
        rule = evidence.rules[at]
        if rule.strength < _LEAST_HABIT or rule.evidence < max(_DECISIVE, self._habit.evidence - _DECISIVE):
            return None
        if rule.choices < evidence.choices[at] / 2:  # it leaves most of the answers unexplained
            return None
        flat = evidence.least_slope[at] < _FLAT
        flat = flat and evidence.utility_agrees[at] > _MOSTLY > evidence.expected_value_agrees[at]
        if not flat and rule.evidence - evidence.expected_value_against_rule[at] < _DECISIVE:
            return None
        lead = rule.evidence - evidence.model_against_rule[at]
        if lead > _DECISIVE:
            reason = (
                "That rule explains the answers better than expected utility, so α says nothing about it."
            )
        elif flat or lead > -_AS_WELL:
            reason = (
                "The model fits the answers only by mimicking that rule, so α is no evidence that the "
                "chooser weighs amounts against chances."
            )
        else:
            return None
        if self._habit.habit.code == "position" and self._habit.evidence > rule.evidence - _DECISIVE:
            reason += f" That was also {self._habit.habit.target}, so shuffle the order and ask again."
        message = f"{_followed(rule)} {reason}"
        return Verdict("simple_rule", False if lead > _DECISIVE else None, message, rule.habit.target)

    def _blind_habit(self) -> Verdict | None:
        habit, code = self._habit, self._habit.habit.code
        if habit.strength < _RULING_HABIT or habit.evidence < _DECISIVE:
            return None
        lead = habit.evidence - self.evidence.model_against_habit[self.owner]
        if lead < -_DECISIVE:
            return None
        if lead > _DECISIVE:
            reason = "That explains the answers better than expected utility, so α says nothing about it."
            return Verdict(code, False, f"{_followed(habit)} {reason}")
        remedy = "the order shown" if code == "position" else "the ids"
        return Verdict(
            "confounded" if self._anchored else code,
            None,
            f"{_followed(habit)} That explains the answers as well as the model does, so α is no evidence of "
            f"sensitivity to expected utility. Shuffle {remedy} and ask again.",
        )

    def _maxmin(self) -> Verdict | None:
        lotteries, evidence, at = self._rule.choices.lotteries, self.evidence, self.owner
        if not (self._anchored and lotteries and lotteries.ambiguous):
            return None
        own, choices = evidence.misses_at_worst[at], evidence.choices[at]
        if own > _MAXMIN_MISSES * choices or evidence.misses[at] < 2 * own + _DECISIVE:
            return None
        return Verdict(
            "maxmin",
            False,
            f"{1 - own / choices:.0%} of choices are best at the least favourable probabilities within the "
            f"bounds, and only {1 - evidence.misses[at] / choices:.0%} at their centre. That is maxmin and "
            "not SEU. The plain α counts it as noise.",
        )

    def _by_gain(self) -> Verdict:
        gain = self._gain
        clear = not self._anchored or _beyond_favourites(gain) or not gain.has_favourites
        if self._anchored and gain.p_below < _SIGNIFICANT and clear and not self.weighting:
            return Verdict(
                "minimiser",
                False,
                f"The choices run against expected utility: they {self._gained}. α cannot be negative, so it "
                "means nothing here, and nor does the model's p_best. Check that `chosen` marks the option "
                "taken, and that the outcomes are gains and not costs.",
            )
        beats_chance = (gain.p_above < _SIGNIFICANT and clear) or self._repeats_beat_chance()
        if self.weighting and (beats_chance or not self.weighting.borrowed):
            return self._weights(self.weighting)
        if beats_chance:
            return self._doubted() or (self._sensitive() if self._anchored else self._consistent())
        return self._unexplained()

    def _repeats_beat_chance(self) -> bool:
        """A short list has too few first answers to rule out luck. Repeats that are no copies can."""
        copied = self.own.get("repetition")
        if copied is None or np.quantile(copied, 0.95) > _MOST_COPIED or self._share < _PLAIN_GAIN:
            return False
        gain = self.evidence.gains_with_repeats[self.owner]
        return self._anchored and gain.p_above < _SIGNIFICANT and gain.z_shuffled > _Z_SHUFFLED

    def _weights(self, lean: Lean) -> Verdict:
        message = weighting_in_words(lean.side, self.own.get("weighting")) + self._also
        if lean.borrowed:
            message += " This draws on the other subjects: their own answers alone would not show it."
        if others := [name for name in self.standing.failed_checks if name != "weighting"]:
            message += f" The model fails these checks, which may bias that reading: {_named(others)}."
        return Verdict("weights_probabilities", None if lean.borrowed else False, message)

    def _doubted(self) -> Verdict | None:
        failed = _named(self.standing.failed_checks)
        beats = f"The answers {self._gained}" if self._anchored else "The answers beat chance"
        if not self.standing.converged:
            fails = f", and the model fails these checks: {failed}" * bool(failed)
            reason = f"the sampler did not converge{fails}. So the fit cannot say what the chooser follows"
            return Verdict("unreliable", None, f"{beats}, but {reason}.")
        if failed and self._anchored:
            reason = f"the model fails these checks: {failed}. So it is at best a rough account of them"
            return Verdict("misfit", None, f"{beats}, but {reason}.{self._also}")
        return None

    def _sensitive(self) -> Verdict:
        evidence, at = self.evidence, self.owner
        # Some draw may fit every answer by luck, so the share under all the draws must bear it out.
        if self._share > _PERFECT_GAIN and (misses := evidence.misses[at]) < _ALL_BUT * evidence.choices[at]:
            which = "Every choice maximises" if misses < 0.5 else f"All choices but {misses:.0f} maximise"
            return Verdict(
                "maximiser", True, f"{which} expected utility at the stated probabilities, near ties apart."
            )
        return Verdict(
            next(iter(self._departures), "softmax"),
            True,
            f"The choices track expected utility at the stated probabilities: they {self._gained}."
            + self._also,
        )

    def _consistent(self) -> Verdict:
        return Verdict(
            "consistent",
            None,
            "The choices follow a ranking of the alternatives more closely than chance. Beliefs are inferred "
            "from the same choices, so this shows consistency and no more: a chooser who always took the "
            f"worst option would score the same.{self._also}",
        )

    def _unexplained(self) -> Verdict:
        gain, habit, gained = self._gain, self._habit, f"The answers {self._gained}"
        if habit.habit.code == "position" and habit.evidence > _DECISIVE:
            return Verdict("position", False, f"{_followed(habit)} {gained}, which could be luck.")
        if gain.has_favourites:
            return Verdict(
                "other_ranking",
                False if self._anchored and gain.share < _SMALL_GAIN else None,
                f"The chooser has clear favourites, which the model does not explain. {gained}, as a ranking "
                "unrelated to expected utility could by luck.",
            )
        if gain.bound < _SMALL_GAIN:
            return Verdict("random", False, f"The choices cannot be told from random ones. {gained}.")
        return Verdict(
            "inconclusive",
            None,
            f"{gained}, but with so few distinct problems that could be luck. Ask more of them.",
        )


def _beyond_favourites(gain: Gain) -> bool:
    """A fixed liking for some of a few alternatives can gain or lose much utility by luck."""
    return (
        abs(gain.z_shuffled) > _Z_SHUFFLED
        or gain.z_unexplained > _Z_UNEXPLAINED
        or abs(gain.share) > _PLAIN_GAIN
    )


def _named(checks: Iterable[str]) -> str:
    return ", ".join(checks).replace("_", " ")


def _followed(found: Following) -> str:
    return (
        f"The chooser went for {found.habit.target} in {found.rate:.0%} of choices, where chance gives "
        f"{found.chance:.0%}."
    )
