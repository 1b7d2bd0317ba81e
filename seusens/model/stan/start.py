"""Where chains start, and the first guess at the metric: each Stan parameter's rough centre and width."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from seusens.model.model import Model
from seusens.model.parameters import SIGMA_PRIOR
from seusens.model.parts.part import UtilityPart
from seusens.model.stan.data import Data
from seusens.model.stan.pilot import Pilot
from seusens.model.utility import from_traits

_SECOND_ORDER = 0.05
_TIGHTER = 0.5  # given many beliefs, the utilities can move far less than their posterior is wide


@dataclass(frozen=True, eq=False)
class Start:
    """On the unconstrained scale, and in the order in which Stan flattens the parameter."""

    centre: np.ndarray | float
    width: np.ndarray
    constrain: Callable[[np.ndarray], np.ndarray] = np.asarray
    stride: float = 1  # the metric's width, in these widths

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        return self.constrain(np.asarray(rng.normal(self.centre, self.width)))


def _by_column(matrices: np.ndarray) -> np.ndarray:
    return np.swapaxes(matrices, -1, -2)


def is_straightened(data: Data) -> bool:
    """Whether a step undoes what the other parameters do to η. Their widths are then known well."""
    return bool(data["newton"] or data["saturated"])


def _z_widths(data: Data) -> np.ndarray:
    """The later columns move η at second order, unless that is undone."""
    reach = np.where(np.arange(data["J"]) == 0, 1, 0 if is_straightened(data) else _SECOND_ORDER)
    return (1 + reach[:, None] * data["information"][:, None]) ** -0.5


def _trait_widths(model: Model, pilot: Pilot) -> np.ndarray:
    """Inferred beliefs leave the utilities near their prior."""
    if not model.spec.infers_beliefs:
        return pilot.traits_sd
    return pilot.traits_sd / np.sqrt(max(model.spec.concentration, 0.25))


def _trait_stride(data: Data) -> float:
    return _TIGHTER if is_straightened(data) else 1


def m_0_starts(model: Model, pilot: Pilot, data: Data) -> dict[str, Start]:
    return {
        "log_alpha": Start(pilot.log_alpha[0], np.asarray(pilot.log_alpha_sd[0])),
        "delta": Start(
            0, _trait_widths(model, pilot), lambda x: from_traits(model.spec, x)["delta"], _trait_stride(data)
        ),
        "z_steps": Start(0, _z_widths(data), _by_column),
    }


def family_starts(model: Model, pilot: Pilot, data: Data) -> dict[str, Start]:
    spec, conditions, subjects = model.spec, data["C"], data["P"]
    answers = np.array([condition.n_choices * condition.weight for condition in model.conditions])
    noise = 1 / np.sqrt(1 + answers / 25)  # of a logit that all of a condition's answers inform
    cell_width, trait_width = pilot.log_alpha_sd, _trait_widths(model, pilot)
    if subjects:
        among = pilot.subject_sd / np.sqrt(subjects)
        cell_width, trait_width = (
            np.hypot(cell_width, among[0]),
            np.hypot(trait_width, among[1 : 1 + len(trait_width)]),
        )
    absent = Start(0, np.zeros(0))
    starts = {"cell_steps": Start(pilot.log_alpha, cell_width), "gamma": absent, "sigma": absent}
    if regression := spec.regression:
        precision = 1 / (cell_width**2 + regression.scatter * SIGMA_PRIOR.sd**2 / 2)
        weighted = regression.matrix.T * precision
        information = weighted @ regression.matrix + np.diag(regression.scale**-2.0)
        if regression.departures is not None:
            departures = regression.departures[model.members]
            information += departures.T @ departures / len(departures) * (cell_width**-2.0).sum()
        covariance = np.linalg.inv(information)
        gamma = covariance @ (weighted @ pilot.log_alpha + regression.mean / regression.scale**2)
        starts["cell_steps"] = Start(0, np.ones(conditions * regression.scatter))
        starts["gamma"] = Start(gamma, np.sqrt(np.diag(covariance)))
        starts["sigma"] = Start(np.log(SIGMA_PRIOR.sd / 2), np.full(int(regression.scatter), 0.8), np.exp)
    present = len(pilot.subject_sd) * (subjects > 0)
    starts |= {
        "trait": Start(pilot.traits, trait_width, stride=_trait_stride(data)),
        "subject_sd": Start(
            np.log(pilot.subject_sd[:present]), np.full(present, 1.5 / np.sqrt(subjects + 4)), np.exp
        ),
        "subject_steps": Start(0, np.ones((present, subjects))),
        "z_steps": Start(0, _z_widths(data), _by_column),
    }
    for part in spec.parts:
        for parameter in (
            () if isinstance(part, UtilityPart) else (spec.parameter(part, x) for x in part.parameters)
        ):
            centre, width = part.start(model, parameter, noise)
            width = width if parameter.per_condition else width.min(keepdims=True)
            each = int(np.prod(model.free_shape(parameter))) // len(width)
            starts[f"{parameter.name}_free"] = Start(centre, np.repeat(width, each))
    # Covariates are standardised, so a slope is known about as well as its intercept.
    widths = {each.name: trait_width[columns] for each, columns in spec.traits.items()}
    for name, slopes in spec.slopes.items():
        width = widths[name] if name in widths else starts[f"{name}_free"].width
        starts[slopes.name] = Start(0, np.tile(width, len(spec.regressed[name].terms) - 1))
    return starts
