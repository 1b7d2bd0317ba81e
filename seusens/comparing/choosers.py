"""Every condition of every run, as a chooser."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from seusens.analysis.scores import Standard, Tallies, tallies
from seusens.analysis.verdict import Judge
from seusens.comparing.matching import under_shared_labels
from seusens.model.parameters import Params
from seusens.model.rule import Rule
from seusens.results.fit import FitResult
from seusens.sampling.posterior import Posterior
from seusens.summaries.fit import Condition, ModelFit, leading_fit


@dataclass(frozen=True, eq=False)
class Chooser:
    run_name: str
    run: FitResult
    index: int  # among the run's conditions
    rule: Rule  # of the run's leading model. A problem has one label in all the runs.
    params: Params
    standard: Standard | None

    @property
    def condition(self) -> Condition:
        return self.run.summary["conditions"][self.index]

    @property
    def leading(self) -> ModelFit:
        return leading_fit(self.run.summary, self.condition)

    @property
    def name(self) -> str:
        several = len(self.run.summary["conditions"]) > 1
        return f"{self.run_name} at {self.condition['label']}" if several else self.run_name

    @cached_property
    def has_extreme_utility(self) -> bool:
        summary = self.run.summary
        if "scores" in self.condition:
            named = (each["conditions"] for each in summary["findings"] if each["code"] == "extreme_utility")
            return any(self.condition["label"] in labels for labels in named)
        # A run that is older than the scores is older than that finding too.
        if summary["model"]["beliefs"] != "stated" or not self.rule.spec.traits:
            return False
        plain, adjusted = (conditions_of(self.run, kind)[self.index :] for kind in (False, True))
        return Judge(plain[0], adjusted[0] if adjusted else None).condition().code == "simple_rule"

    @cached_property
    def tallies(self) -> Tallies:
        """Counted anew, as a summary holds no problem's share of a score, and older ones hold no scores."""
        return tallies(self.rule, self.params, self.standard)


def choosers_of(runs: dict[str, FitResult], standard: Standard | None) -> list[Chooser]:
    leading = [conditions_of(run, run.summary["leading"] == "adjusted") for run in runs.values()]
    rules = under_shared_labels([[rule for rule, _ in pairs] for pairs in leading])
    return [
        Chooser(name, run, index, rule, pairs[index][1], standard)
        for (name, run), pairs, own in zip(runs.items(), leading, rules, strict=True)
        for index, rule in enumerate(own)
    ]


def fits_of(run: FitResult, adjusted: bool) -> list[Posterior]:
    """With stated beliefs, where the run has both kinds."""
    return [run.fits[role] for role in sorted(run.fits) if not role.plan and role.adjusted == adjusted]


def conditions_of(run: FitResult, adjusted: bool) -> list[tuple[Rule, Params]]:
    return [pair for fit in fits_of(run, adjusted) for pair in fit.by_condition()]


def alpha_draws(run: FitResult, adjusted: bool, rng: np.random.Generator, draws: int) -> np.ndarray:
    """(draws, conditions). Whole rows keep a joint fit's correlations. Random, as runs may share a seed."""
    return np.hstack([rng.choice(fit.params["alpha"], draws) for fit in fits_of(run, adjusted)])
