"""An arm's answers beside what its own fitted expected-utility model predicts of them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from seusens.evaluating.battery.form import ASKINGS, Form, alternative_of, section_of
from seusens.model.parameters import Params
from seusens.model.rule import Rule, thinned

_DRAWS = 500


@dataclass(frozen=True, eq=False)
class Answers:
    """All are of the marked option. An asking with no clear answer is NaN throughout."""

    problems: np.ndarray  # (problems,) their names
    taken: np.ndarray  # (problems, askings) 1 or 0
    chance: np.ndarray  # (draws, problems, askings) of taking it, unless the first answer is repeated
    repeating: np.ndarray  # (draws,) the share of second answers that repeat the first
    lead: np.ndarray  # (problems,) in log odds, from expected utility alone
    value_lead: np.ndarray  # (problems,) in expected value
    lapse: np.ndarray  # (draws,)

    def of(self, problems: np.ndarray) -> Self:
        return replace(
            self,
            problems=self.problems[problems],
            taken=self.taken[problems],
            chance=self.chance[:, problems],
            lead=self.lead[problems],
            value_lead=self.value_lead[problems],
        )

    def of_section(self, section: str) -> Self:
        return self.of(np.array([section_of(problem) == section for problem in self.problems]))

    def expected_capture(self) -> float | None:
        """The score that the model predicts for these askings."""
        gained = self.lead[:, None] * (2 * self.chance.mean(axis=0) - 1)
        possible = np.nansum(np.abs(self.lead[:, None]) + 0 * gained)
        return float(np.nansum(gained) / possible) if possible else None

    def replicated(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """`taken`, as the model would answer the same askings: (count, problems, askings)."""
        draw = np.arange(count) % len(self.chance)
        taken = 1.0 * (rng.random((count, *self.taken.shape)) < self.chance[draw])
        repeats = rng.random(taken.shape[:2]) < self.repeating[draw, None]
        taken[..., 1] = np.where(repeats, taken[..., 0], taken[..., 1])
        return taken + 0 * self.taken


def answers_under(rule: Rule, params: Params, form: Form) -> Answers:
    choices, params = rule.choices, thinned(params, _DRAWS)
    names = pd.Index(form.problems)
    problem = names.get_indexer(choices.problems[choices.problem])
    asking = pd.Series(problem).groupby(problem).cumcount().to_numpy()
    marked = np.array([alternative_of(name, each.marked) for name, each in form.problems.items()])
    trial, slot = np.arange(len(problem)), 1 * (choices.alternatives[choices.menus[:, 1]] == marked[problem])

    eta = rule.menu_eta(params)
    taken, lead = np.full((len(names), ASKINGS), np.nan), np.full(len(names), np.nan)
    chance = np.full((len(eta), *taken.shape), np.nan)
    taken[problem, asking] = choices.counts[trial, slot]
    chance[:, problem, asking] = rule.fresh_probabilities(params, eta)[:, trial, slot]
    gap = eta[:, trial, slot] - eta[:, trial, 1 - slot]
    lead[problem] = np.median(rule.sensitivity(params) * gap, axis=0)
    repeating = params.get("repetition", np.zeros(len(eta)))
    value_lead = -np.diff(
        [[x.lottery.expected_value() for x in each.offers] for each in form.problems.values()]
    )
    return Answers(names.to_numpy(), taken, chance, repeating, lead, value_lead[:, 0], params["lapse"])


def mean_of_known(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """NaN where none is known, without `nanmean`'s warning."""
    known = ~np.isnan(values)
    count = known.sum(axis=axis)
    return np.where(known, values, 0).sum(axis=axis) / np.where(count, count, np.nan)
