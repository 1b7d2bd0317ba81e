"""A range of its own for each menu, or for each condition of a joint fit. α is per that range of utility."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from seusens.model.parameters import Params
from seusens.model.parts.part import SensitivityPart

if TYPE_CHECKING:
    from seusens.model.model import Model
    from seusens.model.rule import Rule
    from seusens.model.stan.layout import Layout


class Scale(SensitivityPart):
    name, noun = "scale", "a range of utility for each menu or condition"

    def context(self, rule: Rule) -> np.ndarray:
        return rule.extremes @ [rule.spec.consequences, 1]

    def sensitivity(self, rule: Rule, params: Params, alpha: np.ndarray) -> np.ndarray:
        worth = rule.own_worths(params).T
        worst, best = (worth[end, rule.chooser] for end in rule.extremes.T)
        return alpha * (worth[-1] - worth[0])[rule.chooser] / (best - worst)

    def stan_data(self, model: Model, layout: Layout) -> dict[str, Any]:
        prizes = model.spec.consequences
        worst, best = np.divmod(layout.context[self.name], prizes) + layout.chooser * prizes + 1
        return {"item_worst": worst, "item_best": best}
