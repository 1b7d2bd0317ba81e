"""From a population to the model's parameters, and to each subject's expected point."""

import numpy as np

from seusens.model.model import Model
from seusens.model.parameters import GAMMA, Parameter, Params


def places_of_means(model: Model) -> dict[Parameter, np.ndarray]:
    """Where each parameter's unbounded values stand in a population. Coefficients count as means."""
    alpha, *others = model.effect_columns
    parameters = [GAMMA if model.spec.regression else alpha, *others, *model.spec.slopes.values()]
    sizes = [int(np.prod(model.free_shape(each))) for each in parameters]
    return dict(zip(parameters, np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1]), strict=True))


def params_at(model: Model, population: np.ndarray) -> Params:
    """The model's parameters, but for the subjects' effects, from (draws, means and log sds)."""
    params = {
        each.name: each.support.bound(population[:, at].reshape(len(population), *model.free_shape(each)))
        for each, at in places_of_means(model).items()
    }
    if regression := model.spec.regression:
        params["alpha"] = np.exp(params["gamma"] @ regression.matrix.T)
    return params | {"subject_sd": np.exp(population[:, -model.sizes["trait"] :])}


def log_prior(model: Model, population: np.ndarray) -> np.ndarray:
    """(draws,), on the unbounded scales."""
    return model.unbounded_log_prior(params_at(model, population))


def design_of(model: Model) -> np.ndarray:
    """(subjects, parameters, means): what each mean adds to each subject's expected point.

    It is read off the model itself, by setting one mean at a time to 1.
    """
    count, size = sum(map(len, places_of_means(model).values())), model.sizes["trait"]
    params = params_at(model, np.eye(count, count + size))
    params["subject_effect"] = np.zeros((count, len(model.subjects), size))
    design = np.zeros((len(model.subjects), size, count))
    for index, rule in enumerate(model.rules):
        own, present = model.for_condition(params, index), np.unique(rule.chooser)
        levels = np.hstack(
            [each.support.free(own[each.name]).reshape(count, -1) for each in model.effect_columns]
        )
        design[present] = (levels[:, None] + own["subject_effect"][:, present]).transpose(1, 2, 0)
    return design.round(12)


def parameter_of_means(design: np.ndarray) -> np.ndarray:
    """(means,): the one entry of a point that each moves."""
    return np.abs(design).sum(axis=0).argmax(axis=0)


def means_and_log_sds(population: np.ndarray, design: np.ndarray) -> list[np.ndarray]:
    return np.split(population, [design.shape[2]], axis=-1)
