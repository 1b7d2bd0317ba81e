"""Free, ordered utilities: υ = (0, cumsum δ)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from seusens.model import supports
from seusens.model.contrasts import contrasts
from seusens.model.parameters import Parameter, Params
from seusens.model.parts.part import UtilityCurve
from seusens.model.priors import Dirichlet, Prior

if TYPE_CHECKING:
    from seusens.model.model import Model
    from seusens.model.spec import Spec
    from seusens.model.stan.layout import Layout

_MEANING = "steps of utility, from the worst consequence to the best"


def _around_nothing(x: np.ndarray) -> np.ndarray:
    """Weights on the prizes that interpolate the utility of 0, which need not be one of them."""
    return np.array([np.interp(0, x, indicator) for indicator in np.eye(len(x))])


class Ordered(UtilityCurve):
    name, noun = "ordered", "free, ordered"
    parameters = (
        Parameter(
            "delta", "δ", _MEANING, Dirichlet(1), supports.SIMPLEX, dims=("increment",), among_subjects=1
        ),
    )

    def prior(self, spec: Spec, parameter: Parameter) -> Prior:
        return Dirichlet(spec.concentration)

    def utility(self, params: Params, x: np.ndarray, worth: np.ndarray) -> np.ndarray:
        rises = params["delta"].cumsum(axis=-1)
        worth = np.concatenate([np.zeros_like(rises[..., :1]), rises], axis=-1)
        return worth - (worth @ _around_nothing(x))[..., None] if x[0] < 0 else worth

    def stan_data(self, model: Model, layout: Layout) -> dict[str, Any]:
        return {
            "delta_contrasts": contrasts(model.spec.consequences - 1),
            "around_nothing": _around_nothing(layout.prizes),
        }
