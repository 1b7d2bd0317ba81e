"""A posterior in ArviZ's layout, with named dimensions."""

import numpy as np
import pandas as pd
import xarray as xr

from seusens.model.model import Model
from seusens.model.parameters import Params
from seusens.sampling.posterior import Posterior

MOST_DERIVED_CELLS = 5_000_000
_DERIVED = np.float32  # halves the files; the parameters themselves keep every digit
_SAMPLE = ("chain", "draw")
_DERIVED_DIMS = {"upsilon": ("consequence",), "psi": ("alternative", "consequence"), "eta": ("alternative",)}


def to_datatree(posterior: Posterior, most_cells: float = MOST_DERIVED_CELLS) -> xr.DataTree:
    """ψ, η and the pointwise log-likelihood are each left out if they have more than `most_cells` values.

    Only a joint fit has a `condition` dimension. `gamma` and any slopes are in the covariates' own units.
    """
    model, shape = posterior.model, posterior.stats["lp"].shape
    joint, draws = len(model.conditions) > 1, len(posterior.params["alpha"])
    alternatives = pd.Index(np.concatenate([c.alternatives for c in model.conditions])).unique()
    own_utilities = any(each.name in model.spec.regressed for each in model.spec.traits)
    curves = posterior.by_condition()[: None if own_utilities else 1]
    upsilon = np.stack([rule.utilities(params) for rule, params in curves], axis=1)
    values = posterior.params | {"upsilon": upsilon if own_utilities else upsilon[:, 0]}
    values |= {name: values[name] @ change.T for name, change in _to_user_units(model).items()}
    cells = draws * len(model.conditions) * len(alternatives)
    for name, derive, depth in (("eta", "eta", ()), ("psi", "beliefs", (model.spec.consequences,))):
        if cells * np.prod(depth) <= most_cells:
            values[name] = np.full(
                (draws, len(model.conditions), len(alternatives), *depth), np.nan, _DERIVED
            )
            for index, (rule, params) in enumerate(posterior.by_condition()):
                rows = alternatives.get_indexer(pd.Index(rule.choices.alternatives))
                values[name][:, index, rows] = getattr(rule, derive)(params)

    def by_chain(rows: np.ndarray) -> np.ndarray:
        return rows.reshape(*shape, *rows.shape[1:])

    variables = {}
    for name, rows in values.items():
        declared = model.parameters.get(name)
        dims = declared.dims if declared else _DERIVED_DIMS[name]
        if declared.per_condition if declared else name != "upsilon" or own_utilities:
            rows, dims = (rows, ("condition", *dims)) if joint else (rows[:, 0], dims)
        variables[name] = ((*_SAMPLE, *dims), by_chain(rows))
    sample = {"chain": np.arange(shape[0]), "draw": np.arange(shape[1])}
    used = {dim for dims, _ in variables.values() for dim in dims}
    coords = {dim: labels for dim, labels in _coordinates(model, alternatives).items() if dim in used}
    groups = {
        "posterior": xr.Dataset(variables, sample | coords),
        "sample_stats": xr.Dataset({name: (_SAMPLE, x) for name, x in posterior.stats.items()}, sample),
        "log_prior": xr.Dataset(
            {name: (_SAMPLE, by_chain(x)) for name, x in model.log_prior(posterior.params).items()}, sample
        ),
        "observed_data": xr.Dataset({"choice": (("trial", "slot"), _counts(model))}),
    }
    if draws * groups["observed_data"].sizes["trial"] <= most_cells:
        pointwise = by_chain(_pointwise(posterior))
        groups["log_likelihood"] = xr.Dataset({"choice": ((*_SAMPLE, "trial"), pointwise)}, sample)
    return xr.DataTree.from_dict(groups)


def _counts(model: Model) -> np.ndarray:
    width = max(c.counts.shape[1] for c in model.conditions)
    return np.vstack([np.pad(c.counts, ((0, 0), (0, width - c.counts.shape[1]))) for c in model.conditions])


def _pointwise(posterior: Posterior) -> np.ndarray:
    return np.hstack(
        [
            np.concatenate([rule.log_likelihood(block) for block in rule.blocks(params)], dtype=_DERIVED)
            for rule, params in posterior.by_condition()
        ]
    )


def _coordinates(model: Model, alternatives: pd.Index) -> dict[str, np.ndarray]:
    spec, prizes = model.spec, model.rules[0].prizes
    labels = {
        "condition": [condition.label for condition in model.conditions],
        "alternative": list(alternatives),
        "feature": model.conditions[0].feature_names,
        "term": spec.regression.terms if spec.regression else (),
        "trait": list(model.subject_scales),
        "subject": model.subjects,
    }
    for name, slopes in spec.slopes.items():
        terms = spec.regressed[name].terms[1:]
        entries = range(1, model.shape(slopes)[0] // len(terms) + 1)
        labels[slopes.dims[0]] = [f"{x}, contrast {k}" if entries[1:] else x for x in terms for k in entries]
    numbered = {dim: np.arange(1, size + 1) for dim, size in model.sizes.items()}
    named = {dim: np.array(texts, dtype=object) for dim, texts in labels.items()}
    return numbered | named | ({} if prizes is None else {"consequence": prizes})


def params_of(tree: xr.DataTree, model: Model, names: list[str]) -> Params:
    """The inverse of `to_datatree`, for these parameters."""
    params = {}
    for name in names:
        values = tree["posterior"][name].to_numpy()
        rows = values.reshape(-1, *values.shape[2:])
        params[name] = rows.reshape(len(rows), *model.shape(model.parameters[name]))
    changes = _to_user_units(model).items()
    return params | {name: np.linalg.solve(change, params[name].T).T for name, change in changes}


def _to_user_units(model: Model) -> dict[str, np.ndarray]:
    """A matrix for each parameter that holds coefficients."""
    spec = model.spec
    changes = {"gamma": spec.regression.to_user_units} if spec.regression else {}
    for name, slopes in spec.slopes.items():
        of_terms = spec.regressed[name].to_user_units[1:, 1:]
        changes[slopes.name] = np.kron(of_terms, np.eye(model.shape(slopes)[0] // len(of_terms)))
    return changes
