"""Which quantities clearly differ between which conditions, allowing for how many were compared."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from seusens.analysis.quantities import MOST_COMPARED, Z_95, Estimates, Gathered, Quantity, places_of
from seusens.analysis.reversals import reversals_among
from seusens.model.parameters import summary_key
from seusens.model.parts import parts_of
from seusens.model.parts.part import BeliefPart, Part, UtilityPart
from seusens.phrases import quantity_noun
from seusens.sampling.posterior import Posterior
from seusens.summaries.differences import Difference, Differences
from seusens.summaries.fit import Condition, Finding, PlanSummary

FALSE_ALARMS = 0.05  # the most that like conditions may risk of showing any difference at all
_TAIL = 0.01  # the furthest quantile that the draws fix well
_BY_UTILITY = ("alpha", "captured")  # these go by the fitted utility


def what_differs(plan: PlanSummary, posteriors: Sequence[Posterior], gathered: Gathered) -> Differences:
    """Of the scores in `plan`, and under the model of these fits. The clearest come first."""
    conditions = [choices for posterior in posteriors for choices in posterior.model.conditions]
    if len(conditions) > MOST_COMPARED:
        return {"differences": [], "compared": {}, "reversals": []}
    reversals = list(reversals_among(conditions))
    tested = [
        pair
        for quantity, estimates in gathered.items()
        if not quantity.is_coefficient
        for pair in _pairs(posteriors, quantity, estimates)
    ]
    tested += _pairs_of_scores(plan)
    by_label = {condition["label"]: condition for condition in plan["conditions"]}
    tested = [x for x in tested if _means_the_same(x["quantity"], by_label[x["a"]], by_label[x["b"]])]
    tested += [
        _difference("reversals", x["a"], x["b"], [x["between"]["median"], x["among_repeats"]["median"]], p)
        for x, p in reversals
        if p is not None
    ]
    for each, p_value in zip(tested, holm([each["p_value"] for each in tested]), strict=True):
        each["p_value"] = float(p_value)
    clear = (each for each in tested if each["p_value"] <= FALSE_ALARMS)
    return {
        "differences": sorted(clear, key=lambda each: each["p_value"]),
        "compared": dict(Counter(each["quantity"] for each in tested)),
        "reversals": [each for each, _ in reversals],
    }


def _means_the_same(quantity: str, *pair: Condition) -> bool:
    """A simple rule inflates α and `captured`. Weighting that one fit leaves out also bends its utility."""
    verdicts = {condition["verdict"]["code"] for condition in pair}
    if quantity in _BY_UTILITY and "simple_rule" in verdicts:
        return False
    uneven = len({"weighting" in condition.get("adjusted", {}) for condition in pair}) > 1
    bent = quantity in {*_BY_UTILITY, *_quantities_of(UtilityPart)}
    return not (bent and uneven and "weights_probabilities" in verdicts)


def _quantities_of(kind: type[Part]) -> set[str]:
    return {summary_key(each.name) for part in parts_of(kind).values() for each in part.parameters}


def _difference(quantity: str, a: str, b: str, values: list[float], p_value: float) -> Difference:
    return {
        "quantity": quantity,
        "a": a,
        "b": b,
        "direction": "up" if values[0] > values[1] else "down",
        "values": values,
        "p_value": p_value,
        "reliable": True,
    }


def _pairs(posteriors: Sequence[Posterior], quantity: Quantity, estimates: Estimates) -> Iterator[Difference]:
    owners = [(posterior, rule) for posterior in posteriors for rule in posterior.model.rules]
    rules = [owners[column][1] for column in estimates.columns]
    sound = [not owners[column][0].problems(quantity.parameter) for column in estimates.columns]
    medians = np.median(np.exp(estimates.draws) if quantity.logged else estimates.draws, axis=0)
    unit, (first, second) = np.eye(len(rules)), np.triu_indices(len(rules), 1)
    for a, b, p in zip(first, second, p_values(estimates, unit[:, first] - unit[:, second]), strict=True):
        labels = rules[a].choices.label, rules[b].choices.label
        found = _difference(quantity.name, *labels, medians[[a, b]].tolist(), float(p))
        found["reliable"] = sound[a] and sound[b]
        if quantity.place is not None and (prizes := rules[a].prizes) is not None:
            found["prize"] = float(prizes[places_of(prizes).index(quantity.place)])
        yield found


def _pairs_of_scores(plan: PlanSummary) -> Iterator[Difference]:
    scores = {condition["label"]: condition["scores"] for condition in plan["conditions"]}
    for name, trend in plan["score_trends"].items():
        for pair in trend["pairwise"]:
            size, near = abs(pair["median"]), pair["q05"] if pair["median"] > 0 else -pair["q95"]
            crossing = pair["p_negative"] if pair["median"] > 0 else 1 - pair["p_negative"]
            values = [scores[label][name]["median"] for label in (pair["a"], pair["b"])]
            p_value = float(_two_sided(size, (size - near) / Z_95, crossing))
            yield _difference(name, pair["a"], pair["b"], values, p_value)


def p_values(estimates: Estimates, weights: np.ndarray) -> np.ndarray:
    """Of each column's contrast, by the posterior or, where that is wider, a jackknife."""
    draws = estimates.draws @ weights
    draws *= np.sign(np.median(draws, axis=0))
    near, median = np.quantile(draws, [_TAIL, 0.5], axis=0)
    error = np.maximum((near - median) / ndtri(_TAIL), estimates.error(weights))
    return _two_sided(median, error, (draws <= 0).mean(axis=0))


def _two_sided(size: ArrayLike, error: ArrayLike, crossing: ArrayLike) -> np.ndarray:
    """Twice the chance of the other sign. `crossing` is the share of the draws that have it.

    Many comparisons need tails that no draw reaches, so a normal one carries on from the side that faces 0.
    """
    beyond = ndtr(-np.divide(size, np.maximum(error, np.finfo(float).eps)))
    return np.minimum(2 * np.maximum(beyond, crossing), 1)


def holm(p: Sequence[float]) -> np.ndarray:
    """The p-values, allowing for their number. It holds however the comparisons depend on one another."""
    order = np.argsort(p, kind="stable")
    return np.maximum.accumulate(np.sort(p) * np.arange(len(p), 0, -1))[np.argsort(order)]


def preferences_differ(differences: Sequence[Difference]) -> list[Finding]:
    tastes = _quantities_of(UtilityPart) | _quantities_of(BeliefPart)
    if not (found := [each for each in differences if each["quantity"] in tastes and each["reliable"]]):
        return []
    names = " and ".join(dict.fromkeys(quantity_noun(each["quantity"]) for each in found))
    message = (
        f"The conditions differ in what the chooser prefers: in {names}. α says how closely each follows its "
        "own preferences, so a like α does not mean like choices. If the conditions only reword the same "
        "options, no one utility explains them all."
    )
    labels = dict.fromkeys(label for each in found for label in (each["a"], each["b"]))
    return [{"code": "preferences_differ", "message": message, "conditions": list(labels)}]
