"""Formulas to the design matrices and priors of the regressions on conditions and on subjects."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seusens.errors import InputError
from seusens.model.contrasts import contrasts
from seusens.model.formula import design_matrix, formula_columns
from seusens.model.model import Model
from seusens.model.spec import Regression

_PUBLISHED_SCALE = 0.5
_STANDARDISED_SCALE = 1.0
_MOST_SEPARATE_GROUPS = 6  # each has its own means, and more make too large a population to integrate


def joined(model: Model, formula: str | None, of_subjects: pd.DataFrame | None, *, published: bool) -> Model:
    """With α's regression. Without a formula, each condition has its own α."""
    prior = model.spec.alpha_prior
    if formula is None:
        # A mean and orthonormal contrasts, whose priors make the conditions' log αs independent.
        count = len(model.conditions)
        matrix = np.column_stack([np.ones(count), contrasts(count).T])
        labels = tuple(choices.label for choices in model.conditions)
        scale = prior.sd * np.append(count**-0.5, np.ones(count - 1))
        regression = Regression(
            "", labels, matrix, prior.mean * np.eye(count)[0], scale, matrix, scatter=False
        )
    else:
        regression = regression_of("alpha", formula, model, of_subjects, published=published)
        regression.mean[0], regression.scale[0] = prior.mean, prior.sd
        # With a coefficient for each condition nothing is left to inform σ, and its prior would hide effects.
        regression = replace(
            regression, scatter=published or regression.of_conditions.sum() < len(model.conditions)
        )
    groups = [len(np.unique(choices.subject)) for choices in model.conditions]
    separate = sum(groups) == len(model.subjects) and len(groups) <= _MOST_SEPARATE_GROUPS
    return replace(model, spec=replace(model.spec, regression=regression, separate_groups=separate))


def regression_of(
    parameter: str, formula: str, model: Model, of_subjects: pd.DataFrame | None, *, published: bool = False
) -> Regression:
    """As published, coefficients have their prior in the covariates' own units. Otherwise they have it
    per standard deviation, so that units do not move the answer, and the intercept at the covariates' mean.
    """
    covariates, condition, subject = _covariates(formula, model, of_subjects)
    terms, rows = _terms(formula, covariates, "condition" if subject is None else "subject")
    to_user_units = np.eye(len(terms))
    if not published:
        to_user_units[0, 1:] = -rows[:, 1:].mean(axis=0)
        to_user_units[:, 1:] /= rows[:, 1:].std(axis=0)
    rows = rows @ to_user_units
    matrix, departures = pd.DataFrame(rows).groupby(condition).mean().to_numpy(), None
    if subject is not None:
        departures = np.zeros((len(matrix), len(model.subjects), len(terms)))
        departures[condition, subject] = (rows - matrix[condition]).round(12)
    scale = np.full(len(terms), _PUBLISHED_SCALE if published else _STANDARDISED_SCALE)
    references = {str(name): str(x.iloc[0]) for name, x in covariates.items() if x.dtype.kind != "f"}
    return Regression(
        formula, terms, matrix, 0 * scale, scale, to_user_units, parameter, False, departures, references
    )


def _covariates(
    formula: str, model: Model, of_subjects: pd.DataFrame | None
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray | None]:
    """A row for each condition or, if the formula needs it, for each subject in each. And whose they are."""
    columns, known = formula_columns(formula), pd.DataFrame([c.covariates for c in model.conditions])
    names = [*known, *(() if of_subjects is None else of_subjects)]
    folded = {str(name).casefold(): name for name in names}
    spelled = {name: name if name in names else folded.get(name.casefold()) for name in columns}
    if missing := [name for name, found in spelled.items() if found is None]:
        raise InputError(
            f"--formula uses {missing[0]!r}, so --by must name it too. A covariate of subjects needs their "
            "table itself, with a subject column, and neither --pool nor a published model."
        )
    condition, subject = np.arange(len(model.conditions)), None
    if of_subjects is not None and not set(spelled.values()) <= set(known):
        condition, subject = model.members
        own = of_subjects.loc[model.subjects[subject]].reset_index(drop=True)
        known = pd.concat([known.iloc[condition].reset_index(drop=True), own], axis=1)
    covariates = pd.DataFrame({name: known[found] for name, found in spelled.items()})
    if constant := [name for name in columns if covariates[name].nunique() < 2]:
        raise InputError(f"--formula uses {constant[0]!r}, which is the same in every condition.")
    return covariates, condition, subject


def _terms(formula: str, covariates: pd.DataFrame, row: str) -> tuple[tuple[str, ...], np.ndarray]:
    frame = design_matrix(formula, covariates)
    terms, matrix = tuple(map(str, frame.columns)), frame.to_numpy(dtype=float)
    if terms[:1] != ("Intercept",):
        raise InputError("--formula must keep its intercept, which carries the parameter's prior.")
    if not np.isfinite(matrix).all():
        raise InputError(f"--formula {formula!r} is not a finite number for every {row}.")
    scaled = matrix / np.maximum(abs(matrix).max(axis=0), 1e-300)
    for count in range(2, len(terms) + 1):
        if np.linalg.matrix_rank(scaled[:, :count]) < count:
            raise InputError(
                f"These {row}s cannot tell {terms[count - 1]!r} from the terms before it. Drop it from "
                f"--formula, or add {row}s."
            )
    return terms, matrix
