"""A chooser with known parameters: those that the user states, and the rest from the prior."""

from collections.abc import Mapping, Sequence

import numpy as np

from seusens.errors import InputError
from seusens.model.model import Model
from seusens.model.parameters import Parameter, Params
from seusens.model.parts import parts_of
from seusens.model.parts.part import Adjustment


def known_parameters(
    models: tuple[Model, ...], stated: Mapping[str, Sequence[float]], rng: np.random.Generator
) -> list[Params]:
    """One draw for each model. Conditions share a chooser, and differ only in what is stated for each.

    A subject who is in several conditions is the same person in each.
    """
    stated = _with_delta(dict(stated), {model.spec.consequences for model in models})
    drawn = [model.draw_prior(rng, 1) for model in models]
    known = {name: each for model in models for name, each in model.parameters.items()}
    for name, values in stated.items():
        _check(name, np.array(values), known)
    conditions = sum(len(model.conditions) for model in models)
    truths = []
    people: dict[str, np.ndarray] = {}  # each one's effects, in sds among subjects
    for index, (model, own) in enumerate(zip(models, drawn, strict=True)):
        truth = own | {name: x for name, x in drawn[0].items() if name in own and x.shape == own[name].shape}
        for name in truth.keys() & stated.keys():
            shape = truth[name].shape[1:]
            if model.parameters[name].per_condition:
                each = _shaped(name, stated[name], (conditions, *shape[1:]), per_condition=True)
                truth[name] = each[None, index : index + len(model.conditions)]
            elif name == "subject_sd" and len(stated[name]) == 1:  # of log α alone
                truth[name] = np.array([[*stated[name], *truth[name][0, 1:]]])
            else:
                truth[name] = _shaped(name, stated[name], shape)[None]
        if model.spec.subjects and "subject_effect" not in stated:
            effects = zip(model.subjects, own["subject_effect"][0] / own["subject_sd"], strict=True)
            truth["subject_effect"] = (
                np.array([[people.setdefault(*x) for x in effects]]) * truth["subject_sd"]
            )
        truths.append(truth)
    return [_with_hierarchy(model, truth, stated, rng) for model, truth in zip(models, truths, strict=True)]


def _with_delta(stated: dict[str, Sequence[float]], counts: set[int]) -> dict[str, Sequence[float]]:
    if (utilities := stated.pop("utilities", None)) is None:
        return stated
    if len(counts) > 1:
        raise InputError(
            "--utilities cannot serve conditions that have different numbers of prizes. Give one for every "
            "prize under --scale shared, or use a curve, as in --utility crra --set rho=0.7."
        )
    (consequences,), steps = counts, np.diff(utilities)
    if len(utilities) != consequences or (utilities[0], utilities[-1]) != (0, 1) or (steps < 0).any():
        raise InputError(
            f"--utilities takes {consequences} numbers, one for each consequence, rising from 0 to 1."
        )
    return stated | {"delta": steps.tolist()}


def _check(name: str, values: np.ndarray, known: Mapping[str, Parameter]) -> None:
    if name not in known:
        names = ", ".join("utilities" if each == "delta" else each for each in known)
        raise InputError(
            f"This model has no {'ordered utilities' if name == 'delta' else name}. It has {names}."
        )
    if fault := known[name].support.fault(values):
        raise InputError(f"{name} must {fault}.")


def _shaped(
    name: str, values: Sequence[float], shape: tuple[int, ...], per_condition: bool = False
) -> np.ndarray:
    whole, part = int(np.prod(shape)), int(np.prod(shape[per_condition:]))
    if len(values) not in (part, whole):
        each = f", or {whole} to differ among the {shape[0]} conditions" if whole > part else ""
        raise InputError(f"{name} takes {part} number{'s' * (part > 1)}{each}, and was given {len(values)}.")
    return np.resize(np.array(values, dtype=float), shape)


def _with_hierarchy(
    model: Model, truth: Params, stated: Mapping[str, Sequence[float]], rng: np.random.Generator
) -> Params:
    """Draw again whatever hangs on a stated parameter, and forget whatever a stated one overrides."""
    if model.spec.regression and "alpha" in stated:
        truth = {name: x for name, x in truth.items() if name not in ("gamma", "sigma")}
    elif model.spec.regression:
        truth["alpha"] = model.draw_alpha(truth, rng)
    if "subject_effect" in stated:
        truth.pop("subject_sd", None)
    return truth


def adjustments_among(stated: Mapping[str, object]) -> list[str]:
    """To state an adjustment's parameter is to give the chooser that adjustment."""
    return [
        name for name, part in parts_of(Adjustment).items() if any(x.name in stated for x in part.parameters)
    ]
