"""What choosers are ranked by: a score, or α."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seusens.analysis.scores import Replicates, Tally, replicate, tallies_by_group
from seusens.analysis.scores.replicates import DRAWS
from seusens.comparing.choosers import Chooser, alpha_draws
from seusens.comparing.matching import matched
from seusens.report.numbers import percent
from seusens.summaries.fit import ModelFit
from seusens.summaries.scores import ScoreName

_NO_SENSITIVITY = ("position", "label_order", "minimiser", "confounded", "simple_rule")
_LEAST_ANSWERED = 0.5


@dataclass(frozen=True)
class Measure:
    score: ScoreName | None  # None for α
    adjusted: bool  # which model's α. One serves all, since an adjusted α runs higher than a plain one.

    @property
    def name(self) -> str:
        return self.score or "α"

    def fit_of(self, chooser: Chooser) -> ModelFit:
        return chooser.condition["adjusted"] if self.adjusted else chooser.condition

    def objection(self, chooser: Chooser) -> str | None:
        """Why this chooser can have no rank."""
        verdict = chooser.condition["verdict"]
        if self.score in (None, "captured") and chooser.has_extreme_utility:
            return (
                f"its fitted utility is so extreme that {self.name} would reward a rule that ignores "
                "amounts. --rank-by ev_captured gives it a rank"
            )
        if self.score is None:
            if verdict["code"] in _NO_SENSITIVITY:
                return f"its α does not measure sensitivity ({verdict['label'].lower()})"
            return None
        if self.score not in chooser.tallies:
            return f"none of its menus bears on {self.score}"
        if (answered := chooser.tallies["answered"].value) < _LEAST_ANSWERED:
            return f"it answered only {percent(answered)} of its questions"
        return None

    def replicates(self, groups: Sequence[Sequence[Chooser]], rng: np.random.Generator) -> Replicates:
        """Of each group's choosers in turn: log α, or the score on the problems that the group shares."""
        if self.score:
            return replicate([tally for group in groups for tally in _matched(group, self.score)], rng)
        choosers = [chooser for group in groups for chooser in group]
        runs = {chooser.run_name: chooser.run for chooser in choosers}
        alpha = {name: alpha_draws(run, self.adjusted, rng, DRAWS) for name, run in runs.items()}
        draws = np.log(np.column_stack([alpha[each.run_name][:, each.index] for each in choosers]))
        return Replicates(np.log([self.fit_of(each)["alpha"]["median"] for each in choosers]), draws)


def _matched(choosers: Sequence[Chooser], score: ScoreName) -> list[Tally]:
    rules, _ = matched([chooser.rule for chooser in choosers])
    found = [
        each.tallies
        if rule is each.rule
        else tallies_by_group(rule, each.params, 0 * rule.choices.problem, each.standard)[0]
        for each, rule in zip(choosers, rules, strict=True)
    ]
    if not all(score in each for each in found):
        found = [chooser.tallies for chooser in choosers]
    return [each[score] for each in found]
