"""The data block of each Stan program. The programs say what every name means."""

from typing import Any

import numpy as np

from seusens.model import beliefs
from seusens.model.contrasts import contrasts
from seusens.model.model import Model
from seusens.model.parameters import SIGMA_PRIOR, Parameter
from seusens.model.parts.part import Part
from seusens.model.priors import stan_prior
from seusens.model.spec import Regression
from seusens.model.stan.belief_pilot import LINK_BEND, LINK_SLOPE
from seusens.model.stan.layout import Layout, plain_menus
from seusens.model.stan.pilot import Pilot
from seusens.model.stan.source import by_answer

Data = dict[str, Any]

_LARGE_FEATURES = 20.0  # a logit is normal(0, |w|) a priori, and exp overflows at 709


def m_0_data(model: Model, layout: Layout, pilot: Pilot) -> Data:
    return plain_menus(layout) | _shared(model, pilot) | {"concentration": model.spec.concentration}


def family_data(model: Model, layout: Layout, pilot: Pilot) -> Data:
    data = _shared(model, pilot)
    data |= layout.answers.data if by_answer(model.spec) else plain_menus(layout)
    data |= _sensitivity(model, layout) | _regression(model, layout, pilot) | _subjects(model, layout, pilot)
    data |= _inferred_items(model, layout, pilot, data["R"]) | _stated_items(model, layout)
    data |= {"U": len(pilot.traits), "prize": layout.prizes}
    for parameter in model.spec.parameters_of(Part):
        columns = model.spec.traits.get(parameter, model.effect_columns.get(parameter))
        data |= declaration(model, parameter, columns)
        if parameter.name in model.spec.regressed:
            data |= _formula(model, layout, pilot, parameter)
    for part in model.spec.parts:
        data |= part.stan_data(model, layout)
    return data


def declaration(model: Model, parameter: Parameter, columns: list[int] | None) -> Data:
    """What source.py declares for it. `columns` are its places among the traits, or the subjects' effects."""
    name, size = parameter.name, int(np.prod(model.free_shape(parameter)))
    given = stan_prior(parameter.prior, size)[1]
    places = {} if columns is None else {f"{name}_at": np.array(columns, int) + 1}
    entries = size // len(model.conditions) if parameter.per_condition else size
    sizes = {f"{name}_size": size, f"{name}_entries": entries, f"{name}_given": len(given)}
    return {**sizes, f"{name}_prior": given, **places}


def _formula(model: Model, layout: Layout, pilot: Pilot, parameter: Parameter) -> Data:
    """What source.py declares for a parameter's slopes."""
    name, spec = parameter.name, model.spec
    regression, of_choosers = spec.regressed[name], parameter in spec.traits or spec.adjustments_vary
    return declaration(model, spec.slopes[name], None) | {
        f"{name}_terms": len(regression.terms) - 1,
        f"{name}_X": (regression.rows(*layout.choosers) if of_choosers else regression.matrix)[:, 1:],
        f"{name}_subject_X": (pilot.subject_share @ regression.matrix + _mean_departures(regression, pilot))[
            :, 1:
        ],
    }


def _mean_departures(regression: Regression, pilot: Pilot) -> np.ndarray:
    """(subjects, terms), over the conditions that each one's choices are in."""
    if regression.departures is None:
        return np.zeros((len(pilot.subject_share), len(regression.terms)))
    return np.einsum("sc,cst->st", pilot.subject_share, regression.departures)


def _padded(blocks: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Conditions differ in size, and Stan has no ragged arrays. The extra entries of z keep their prior."""
    stacked = np.zeros((len(blocks), *shape))
    for index, block in enumerate(blocks):
        stacked[index][tuple(map(slice, block.shape))] = block
    return stacked


def _shared(model: Model, pilot: Pilot) -> Data:
    spec, fits = model.spec, pilot.beliefs
    given = [condition.features for condition in model.conditions if condition.features is not None]
    features = [w[rows] @ fit.basis for w, rows, fit in zip(given, pilot.rows, fits, strict=False)]
    rows, rank = (max((block.shape[axis] for block in features), default=0) for axis in (0, 1))
    saturated = any(fit.saturated for fit in fits)
    # The step doubles the cost of the beliefs. With few directions to undo, it gains less than that.
    newton = (
        bool(fits) and spec.consequences > 2 and 2 * rank * (spec.consequences - 1) >= rows and not saturated
    )
    return {
        "alpha_prior": [spec.alpha_prior.mean, spec.alpha_prior.sd],
        "B": len(fits),
        "K": spec.consequences,
        "R": rows,
        "Q": rank,
        "J": spec.consequences - 1 if fits else 0,
        "large": int(any(np.linalg.norm(block, axis=1).max() > _LARGE_FEATURES for block in features)),
        "newton": int(newton),
        "saturated": int(saturated),
        "link": [LINK_SLOPE, LINK_BEND],
        "H": contrasts(spec.consequences) if fits else np.zeros((0, spec.consequences)),
        "F": _padded(features, (rows, rank)),
        "F_inverse": np.linalg.pinv(np.array(features)) if saturated else np.zeros((len(fits), rank, 0)),
        "pilot_sharpness": [fit.sharpness for fit in fits],
        "pilot_power": [fit.power for fit in fits],
        "pilot_z": _padded([fit.z for fit in fits], (rank,)),
        "information": _padded([fit.information for fit in fits], (rank,)),
        "data_share": _padded([fit.data_share for fit in fits], (rank,)),
        "newton_offset": _padded([fit.newton_offset for fit in fits], (rank,)),
        "newton_step": _padded([fit.newton_step for fit in fits], (rank, rows))[..., : rows * newton],
    }


def _sensitivity(model: Model, layout: Layout) -> Data:
    group, first = layout.sensitivities
    return {
        "C": len(model.conditions),
        "A": len(first),
        "item_alpha": group + 1,
        "alpha_condition": layout.condition[first] + 1,
        "alpha_subject": layout.subject[first] + 1,
    }


def gamma_prior(regression: Regression | None) -> Data:
    mean, scale = (regression.mean, regression.scale) if regression else (np.zeros(0), np.zeros(0))
    return {"G": len(mean), "gamma_mean": mean, "gamma_scale": scale}


def _regression(model: Model, layout: Layout, pilot: Pilot) -> Data:
    regression, first = model.spec.regression, layout.sensitivities[1]
    terms = len(regression.terms) if regression else 0
    of_alphas = of_subjects = np.zeros((0, terms))
    if regression and regression.departures is not None:
        of_alphas = regression.departures[layout.condition[first], layout.subject[first]]
        of_subjects = _mean_departures(regression, pilot)
    return {
        **gamma_prior(regression),
        "scattered": int(bool(regression and regression.scatter)),
        "by_subject": int(len(of_alphas) > 0),
        "alpha_departure": of_alphas,
        "subject_departure": of_subjects,
        "X": regression.matrix if regression else np.zeros((len(model.conditions), 0)),
        "sigma_scale": SIGMA_PRIOR.sd,
        "cell_guess": pilot.log_alpha,
        "cell_noise": pilot.log_alpha_sd,
    }


def _subjects(model: Model, layout: Layout, pilot: Pilot) -> Data:
    condition, subject = layout.choosers
    return {
        "P": len(pilot.subject_share),
        "D": len(model.subject_scales),
        "curves": len(subject),
        "chooser_condition": condition + 1,
        "chooser_subject": subject + 1,
        "units": len(subject if model.spec.adjustments_vary else model.conditions),
        "subject_share": pilot.subject_share,
        "subject_scale": list(model.subject_sd_prior.modes),
        "subject_degrees": list(model.subject_sd_prior.degrees),
        "subject_guess": pilot.subject_guess.T,
        "subject_noise": pilot.subject_noise.T,
    }


def _inferred_items(model: Model, layout: Layout, pilot: Pilot, rows: int) -> Data:
    inferred = layout.branches == 0
    row = np.zeros(inferred.sum(), dtype=int)
    for index, used in enumerate(pilot.rows):
        here = layout.condition[inferred] == index
        row[here] = index * rows + np.searchsorted(used, layout.alternative[inferred][here])
    return {
        "I_inferred": len(row),
        "item_row": row + 1,
        "item_subject": layout.chooser[inferred] + 1 if model.spec.subjects else [],
    }


def _stated_items(model: Model, layout: Layout) -> Data:
    item, _, branching = layout.stated_branches
    prize = layout.by_branch(lambda lotteries: lotteries.branches).astype(int)
    return {
        "L": len(branching),
        "branching": branching,
        "V": len(item),
        "branch_utility": layout.chooser[item] * model.spec.consequences + prize + 1,
        "branch_centre": layout.by_branch(beliefs.centre),
    }
