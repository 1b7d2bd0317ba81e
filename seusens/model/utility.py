"""Utilities of the consequences, from 0 for the worst to 1 for the best.

A curve's *traits* are its parameters on their unbounded scales, which is where subjects differ normally.
"""

import numpy as np

from seusens.model.parameters import Params
from seusens.model.parts.part import UtilityPart
from seusens.model.priors import LogNormal, Normal
from seusens.model.spec import Spec
from seusens.model.subjects import effect_names


def trait_priors(spec: Spec) -> dict[str, Normal]:
    """Each trait's prior by name. For ordered utilities, a normal of about the Dirichlet's width."""
    priors: dict[str, Normal] = {}
    for parameter, columns in spec.traits.items():
        prior = parameter.prior
        normal = Normal(prior.mean, prior.sd) if isinstance(prior, Normal | LogNormal) else Normal(0, 1)
        priors |= dict.fromkeys(effect_names(parameter, len(columns)), normal)
    return priors


def traits_of(spec: Spec, params: Params) -> np.ndarray:
    """(draws, traits)"""
    free = (parameter.support.free(params[parameter.name]) for parameter in spec.traits)
    return np.column_stack([np.empty((len(params["alpha"]), 0)), *free])


def from_traits(spec: Spec, traits: np.ndarray) -> Params:
    """The inverse of `traits_of`, over any leading axes."""
    return {
        parameter.name: parameter.support.bound(traits[..., columns if parameter.dims else columns[0]])
        for parameter, columns in spec.traits.items()
    }


def in_range_units(spec: Spec, amounts: np.ndarray | None) -> np.ndarray:
    """Ascending amounts over their range. Consequences that have no amounts are evenly spaced."""
    if amounts is None:
        return np.linspace(0, 1, spec.consequences)
    return (amounts - spec.curve.origin(amounts)) / (amounts[-1] - amounts[0])


def worths(spec: Spec, params: Params, amounts: np.ndarray | None) -> np.ndarray:
    """(..., K), over ascending `amounts`, in no particular unit."""
    x = worth = in_range_units(spec, amounts)
    for part in spec.parts_of(UtilityPart):
        worth = part.utility(params, x, worth)
    return worth


def utilities(spec: Spec, params: Params, amounts: np.ndarray | None) -> np.ndarray:
    """(..., K), over ascending `amounts` from the worst prize to the best."""
    return unit_range(worths(spec, params, amounts))[0]


def unit_range(worth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Worths shifted and stretched to run from 0 to 1, and where that leaves a prize of 0."""
    worst, spread = worth[..., :1], worth[..., -1:] - worth[..., :1]
    return (worth - worst) / spread, (-worst / spread)[..., 0]
