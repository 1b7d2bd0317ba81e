"""h_m01_size: log α changes with the size of the menu. α is stated at the mean size."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from seusens.model import supports
from seusens.model.parameters import Parameter, Params
from seusens.model.parts.part import SensitivityPart
from seusens.model.priors import Normal

if TYPE_CHECKING:
    from seusens.model.model import Model
    from seusens.model.rule import Rule
    from seusens.model.stan.layout import Layout


class SizeSlope(SensitivityPart):
    name, noun = "size_slope", "a slope on the menu's size"
    parameters = (
        Parameter("size_slope", "size slope", "log α per option", Normal(0, 0.5), supports.REAL, 0),
    )

    def context(self, rule: Rule) -> np.ndarray:
        return rule.choices.menu_sizes

    def sensitivity(self, rule: Rule, params: Params, alpha: np.ndarray) -> np.ndarray:
        return alpha * np.exp(np.outer(rule.choices.menu_sizes - rule.mean_size, params["size_slope"]))

    def stan_data(self, model: Model, layout: Layout) -> dict[str, Any]:
        return {"alpha_size": layout.context[self.name][layout.sensitivities[1]] - model.rules[0].mean_size}

    def start(self, model: Model, parameter: Parameter, noise: np.ndarray) -> tuple[float, np.ndarray]:
        return 0, noise / 3
