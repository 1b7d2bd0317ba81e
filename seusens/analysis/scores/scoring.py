"""What a user asks of the scores: a standard to count against, and requirements to meet."""

from dataclasses import dataclass, replace

import numpy as np

from seusens.analysis.scores.counting import tallies
from seusens.analysis.scores.requirements import Requirement, parse_requirements
from seusens.analysis.scores.standard import Standard
from seusens.errors import InputError
from seusens.model.plan import Plan
from seusens.phrases import quoted
from seusens.settings import ScoreSettings
from seusens.summaries.fit import AnalysisSummary, PlanSummary, leading_fit
from seusens.summaries.scores import RequirementOutcome, Scores

_NEEDS = {
    "captured": "whose options have stated probabilities, and differ",
    "ev_captured": "whose options have stated probabilities, and differ in expected value",
    "standard_captured": "whose options have stated probabilities, and differ by the standard",
    "dominated": "with a stochastically dominated option",
}


@dataclass(frozen=True)
class Scoring:
    standard: Standard | None = None
    requirements: tuple[Requirement, ...] = ()

    @classmethod
    def of(cls, asked: ScoreSettings) -> "Scoring":
        scoring = cls(Standard.parse(asked.standard), tuple(parse_requirements(asked.require)))
        if not scoring.standard and any(each.score == "standard_captured" for each in scoring.requirements):
            raise InputError("--require needs --standard to judge standard_captured.")
        return scoring

    def check(self, plan: Plan) -> None:
        """Refuse what no answers to these menus could be scored on."""
        if self.standard and plan.spec.beliefs == "inferred":
            raise InputError("--standard needs stated probabilities. Give them with --lotteries.")
        for model in plan.plain if self.standard or self.requirements else ():
            any_draw = model.draw_prior(np.random.default_rng(0), 1)
            for index, rule in enumerate(model.rules):
                answered = replace(rule, choices=rule.choices.with_counts(1 * rule.choices.offered))
                possible = tallies(answered, model.for_condition(any_draw, index), self.standard)
                for each in self.requirements:
                    if each.score not in possible:
                        raise InputError(
                            f"--require {quoted(each)} needs a menu {_NEEDS[each.score]}. "
                            f"Condition {quoted(rule.choices.label)} has none."
                        )

    def judge(self, summary: AnalysisSummary) -> list[RequirementOutcome]:
        """A condition with no answer at all meets nothing."""
        scores: dict[str, Scores] = {label: {} for label in summary["missing"]["labels"]}
        scores |= {condition["label"]: condition.get("scores", {}) for condition in summary["conditions"]}
        doubts = doubts_of_captured(summary)
        return [each.judge(scores, doubts if each.score == "captured" else {}) for each in self.requirements]


def doubts_of_captured(plan: PlanSummary) -> dict[str, str]:
    """Why `captured` says nothing of a chooser's quality, by the label of each condition where that is so."""
    doubts = {}
    for condition in plan["conditions"]:
        if not leading_fit(plan, condition)["utility_intervals"]["reliable"]:
            doubts[condition["label"]] = "the fitted utility is unreliable"
    for finding in plan["findings"]:
        if finding["code"] == "extreme_utility":
            why = "the fitted utility is so extreme that it excuses a rule that ignores amounts"
            doubts |= dict.fromkeys(finding["conditions"], why)
    return doubts
