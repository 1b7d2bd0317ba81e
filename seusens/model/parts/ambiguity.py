"""Ambiguity: beliefs within bounds move from their centre towards the worst case, or the best."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from seusens.model import supports
from seusens.model.beliefs import best_less_worst
from seusens.model.parameters import Parameter, Params
from seusens.model.parts.part import BeliefPart
from seusens.model.priors import Either, Normal

if TYPE_CHECKING:
    from seusens.model.model import Model
    from seusens.model.rule import Rule
    from seusens.model.stan.layout import Layout

_PRIOR = Either(Normal(0, 0.1), Normal(0, 1))
_MEANING = "aversion: 0 is neutral, 1 about worst-case"


class Ambiguity(BeliefPart):
    """η = ψ·υ − (a/2)(best − worst)·υ."""

    name = noun = "ambiguity"
    parameters = (Parameter("ambiguity", "ambiguity", _MEANING, _PRIOR, supports.REAL, 0, True),)

    def lacking(self, model: Model) -> str | None:
        bounded = any(choices.lotteries and choices.lotteries.ambiguous for choices in model.conditions)
        return None if bounded and model.spec.beliefs != "inferred" else "bounds on the probabilities"

    def beliefs(
        self, rule: Rule, params: Params, alternatives: np.ndarray, chooser: np.ndarray, belief: np.ndarray
    ) -> np.ndarray:
        width = best_less_worst(rule.choices.lotteries)[alternatives]
        return belief - width[..., None] * rule.own(self, params, chooser)["ambiguity"][:, None] / 2

    def stan_data(self, model: Model, layout: Layout) -> dict[str, Any]:
        return {
            "branch_width": layout.by_branch(best_less_worst),
            "branch_unit": layout.unit[layout.stated_branches[0]] + 1,
        }
