"""What can differ among conditions, as draws, and how much each problem and each subject moves it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from seusens.analysis.intervals import interval, side_of_zero
from seusens.model import supports
from seusens.model.model import Model
from seusens.model.parameters import Params, summary_key
from seusens.model.rule import Rule, take_draws, thinned
from seusens.sampling.posterior import Posterior
from seusens.summaries.fit import Contrast, Direction

MOST_COMPARED = 40  # conditions, pair by pair
Z_95 = 1.6449


@dataclass(frozen=True)
class Quantity:
    name: str  # its key in a summary
    parameter: str  # whose diagnostics speak for it
    logged: bool = False
    place: float | None = None  # for a utility: of its prize, from 0 at the worst to 1 at the best
    is_coefficient: bool = False
    entry: int = 0  # for coefficients, of a parameter that has several


LOG_ALPHA = Quantity("alpha", "alpha", logged=True)
GAMMA = Quantity("alpha", "gamma", is_coefficient=True)


@dataclass(frozen=True, eq=False)
class Estimates:
    """Posterior draws, with how far leaving out each problem, or each subject, would move each mean.

    That influence is the covariance with the log-likelihood of what is left out: the infinitesimal jackknife.
    It is left out of every condition at once, so sums of squares respect shared problems and subjects.
    """

    draws: np.ndarray  # (draws, columns)
    by_problem: np.ndarray  # (problems, columns)
    by_subject: np.ndarray
    columns: np.ndarray  # the number of each one's condition, or of its coefficient

    def error(self, weights: np.ndarray) -> np.ndarray:
        """The larger of the two jackknives' standard errors, for each column of `weights`."""
        centred = (x - x.mean(axis=0) for x in (self.by_problem, self.by_subject))
        variances = [(weights * (x.T @ x @ weights)).sum(axis=0) for x in centred]
        return np.sqrt(np.maximum(np.maximum(*variances), 0))

    def contrast(self, weights: np.ndarray) -> Contrast:
        """With `by_problem`: the interval, widened to the jackknife's if that is wider."""
        draws, error = self.draws @ weights, float(self.error(weights))
        bounds = interval(draws)
        low = min(bounds["q05"], bounds["median"] - Z_95 * error)
        high = max(bounds["q95"], bounds["median"] + Z_95 * error)
        return {
            **bounds,
            "p_negative": float((draws < 0).mean()),
            "by_problem": {"se": error, "q05": low, "q95": high},
        }


def direction(contrast: Contrast) -> Direction:
    """By the 90% interval that allows for the problems asked and for subjects."""
    return side_of_zero(contrast["by_problem"])


Gathered = dict[Quantity, Estimates]


def gather(posteriors: Sequence[Posterior]) -> Gathered:
    """Every quantity that a condition has of its own, and any regression's coefficients."""
    count = min(len(posterior.params["alpha"]) for posterior in posteriors)
    conditions = sum(len(posterior.model.rules) for posterior in posteriors)
    keys: list[tuple[Quantity, int]] = []
    draws: list[np.ndarray] = []
    influences, first = [], 0
    for posterior in posteriors:
        model = posterior.model
        few = min(
            (rule.merged.affordable(posterior.params, 2000) for rule in model.rules),
            key=lambda p: len(p["alpha"]),
        )
        many, some = (
            _values(model, params, first, all_kinds=conditions <= MOST_COMPARED)
            for params in (thinned(posterior.params, count), few)
        )
        keys += many
        draws += many.values()
        influences.append(_influences(model, few, np.column_stack(list(some.values()))))
        first += len(model.rules)
    count = min(map(len, draws))
    matrices = [
        np.column_stack([values[:count] for values in draws]),
        *(pd.concat(each, axis=1).fillna(0).to_numpy() for each in zip(*influences, strict=True)),
    ]
    places: dict[Quantity, list[int]] = {}
    for place, (quantity, _) in enumerate(keys):
        places.setdefault(quantity, []).append(place)
    columns = np.array([column for _, column in keys])
    return {
        quantity: Estimates(matrices[0][:, at], matrices[1][:, at], matrices[2][:, at], columns[at])
        for quantity, at in places.items()
    }


def _values(
    model: Model, params: Params, first: int, *, all_kinds: bool
) -> dict[tuple[Quantity, int], np.ndarray]:
    """(draws,) for each quantity and column. The model's conditions are numbered from `first`."""
    values = {(GAMMA, term): x for term, x in enumerate(params["gamma"].T)} if "gamma" in params else {}
    for name in model.spec.regressed:
        for entry, coefficients in enumerate(_coefficients(model, params, name).T):
            quantity = Quantity(summary_key(name), name, is_coefficient=True, entry=entry)
            values |= {(quantity, term): x for term, x in enumerate(coefficients)}
    for index, rule in enumerate(model.rules):
        own = model.for_condition(params, index)
        values[LOG_ALPHA, first + index] = np.log(own["alpha"])
        for quantity, draws in _of_parts(rule, own) if all_kinds else ():
            if _is_own(model, quantity.parameter):
                values[quantity, first + index] = draws
    return values


def _is_own(model: Model, name: str) -> bool:
    """Whether each condition has its own value, and not merely its own subjects' covariates."""
    if regression := model.spec.regressed.get(name):
        return bool(regression.of_conditions[1:].any())
    return len(model.rules) == 1 or model.parameters[name].per_condition


def _coefficients(model: Model, params: Params, name: str) -> np.ndarray:
    """(draws, terms, entries) on the unbounded scale, with contrasts turned into ones that can be named."""
    parameter = model.parameters[name]
    intercept = parameter.support.free(params[name]).reshape(len(params[name]), 1, -1)
    free = np.concatenate([intercept, model.slopes(params, name)], axis=1)
    if parameter.support == supports.SIMPLEX:  # the log of the step up to a prize, over the step beyond it
        return -np.diff(supports.SUM_TO_ZERO.bound(free))
    if parameter.dims:
        part = next(part for part in model.spec.parts if any(x.name == name for x in part.parameters))
        return np.atleast_3d(np.asarray(part.headline(parameter, parameter.support.bound(free))))
    return free


def _of_parts(rule: Rule, params: Params) -> Iterator[tuple[Quantity, np.ndarray]]:
    """Rates stay as they are, since the long tail of the logit of one near 0 would hide a difference."""
    for part in rule.spec.parts:
        for parameter in (rule.spec.parameter(part, each) for each in part.parameters):
            name, logged = parameter.name, parameter.support == supports.POSITIVE
            if (headline := part.headline(parameter, params[name])) is not None:
                yield Quantity(name, name, logged), np.log(headline) if logged else headline
    # Consequences that are inferred need not be the same ones in two fits.
    if "delta" in params and rule.prizes is not None:
        for place, utility in zip(places_of(rule.prizes)[1:-1], rule.utilities(params).T[1:-1], strict=True):
            yield Quantity("utilities", "delta", place=place), utility


def places_of(prizes: np.ndarray) -> list[float]:
    """Prizes match across conditions where they lie as far along the range."""
    return ((prizes - prizes[0]) / np.ptp(prizes)).round(6).tolist()


def _influences(model: Model, params: Params, values: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """On each column of `values`: of each problem, and of each subject, by label."""
    centred = (values - values.mean(axis=0)) / len(values)
    problems, subjects = [], []
    for index, rule in enumerate(model.rules):
        choices, merged = rule.choices, rule.merged
        membership, own, start = _membership(rule), model.for_condition(params, index), 0
        baseline = merged.log_probabilities(take_draws(own, slice(1)))  # lest large terms drown the rest
        influence = np.zeros((membership.shape[0], values.shape[1]))
        for block in merged.blocks(own):
            log_p = (merged.log_probabilities(block) - baseline).transpose(2, 1, 0)
            size = log_p.shape[2]
            influence += (membership @ log_p.reshape(-1, size)) @ centred[start : start + size]
            start += size
        asked, present = np.unique(choices.problem), np.unique(choices.subject)
        problems.append(pd.DataFrame(influence[: len(asked)], choices.problems[asked]))
        subjects.append(pd.DataFrame(influence[len(asked) :], choices.subjects[present]))
    by_problem, by_subject = (pd.concat(x).groupby(level=0, sort=False).sum() for x in (problems, subjects))
    return by_problem, by_subject


def _membership(rule: Rule) -> sparse.csr_array:
    """(problems and then subjects, slots × merged trials): how often each gave each answer."""
    choices, (rows, slots) = rule.choices, rule.merged.choices.menus.shape
    trial, slot = np.nonzero(choices.counts)
    problem, subject = (np.unique(x, return_inverse=True)[1] for x in (choices.problem, choices.subject))
    owner = np.append(problem[trial], problem.max() + 1 + subject[trial])
    answer = np.tile(slot * rows + rule.merging[0][trial], 2)
    shape = (problem.max() + subject.max() + 2, slots * rows)
    return sparse.csr_array(
        (np.tile(choices.counts[trial, slot], 2) * choices.weight, (owner, answer)), shape
    )
