"""Constant relative risk aversion: u(x) = sign(x) |x|^ρ. In `seusens.exact`, ρ is 1 less this exponent.

Where every prize is positive, ρ may be 0 or less. x^ρ then falls, but scaling it to run from 0 to 1 turns it
over, which gives (x^ρ − 1) / ρ, and the logarithm at 0.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from seusens.model import supports
from seusens.model.parameters import Parameter, Params
from seusens.model.parts.part import UtilityCurve
from seusens.model.priors import LogNormal, Normal, Prior

if TYPE_CHECKING:
    from seusens.model.model import Model
    from seusens.model.spec import Spec
    from seusens.model.stan.layout import Layout

RHO = LogNormal(0, 0.5)
RHO_OF_POSITIVE_PRIZES = Normal(1, 1)


class Crra(UtilityCurve):
    name, noun = "crra", "CRRA"
    parameters = (Parameter("rho", "ρ", "exponent of utility: 1 is risk neutral", RHO, supports.POSITIVE, 1),)

    def prior(self, spec: Spec, parameter: Parameter) -> Prior:
        return spec.rho_prior

    def support(self, spec: Spec, parameter: Parameter) -> supports.Support:
        return supports.REAL if isinstance(spec.rho_prior, Normal) else supports.POSITIVE

    def utility(self, params: Params, x: np.ndarray, worth: np.ndarray) -> np.ndarray:
        rho = params["rho"][..., None]
        return np.sign(x) * np.abs(x) ** np.where(rho == 0, 1e-7, rho)

    def stan_data(self, model: Model, layout: Layout) -> dict[str, Any]:
        x = layout.prizes
        return {"prize_sign": np.sign(x), "log_size": np.log(np.where(x == 0, 1, np.abs(x)))}
