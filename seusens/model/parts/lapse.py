"""Lapses: a share of the answers are made at random."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from seusens.model import supports
from seusens.model.parameters import Parameter, Params
from seusens.model.parts.part import AnswerPart
from seusens.model.priors import Beta, Either, Prior

if TYPE_CHECKING:
    from seusens.model.model import Model
    from seusens.model.rule import Rule
    from seusens.model.spec import Spec
    from seusens.model.stan.layout import Layout

_PRIOR = Either(Beta(1, 999), Beta(1, 9), odds=4)
_OF_THE_MEDIAN_SUBJECT = Either(Beta(1, 99), Beta(1, 9))


class Lapse(AnswerPart):
    name, noun = "lapse", "lapses"
    parameters = (
        Parameter(
            "lapse",
            "lapse",
            "share of answers made at random",
            _PRIOR,
            supports.RATE,
            0,
            True,
            among_subjects=2,
        ),
    )

    def prior(self, spec: Spec, parameter: Parameter) -> Prior:
        return _OF_THE_MEDIAN_SUBJECT if spec.adjustments_vary else _PRIOR

    def fresh(self, rule: Rule, own: Params, p: np.ndarray) -> np.ndarray:
        chance = rule.choices.offered / rule.choices.menu_sizes[:, None]
        lapse = own["lapse"][:, None]
        return ((1 - lapse) * p.transpose(1, 2, 0) + lapse * chance[..., None]).transpose(2, 0, 1)

    def stan_data(self, model: Model, layout: Layout) -> dict[str, Any]:
        return {"kind_chance": 1 / layout.answers.kind_size}

    def start(self, model: Model, parameter: Parameter, noise: np.ndarray) -> tuple[float, np.ndarray]:
        # From above, as a chain soon sheds lapses that are absent, but is slow to find real ones.
        return -2, 2.5 * np.sqrt(noise)
