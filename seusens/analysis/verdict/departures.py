"""Departures from expected utility that the adjusted model is sure of, and are large enough to matter."""

from typing import NamedTuple

import numpy as np

from seusens.model.parameters import Params

_SURE = 0.99
_SURE_OF_WEIGHTING = 0.95
_LEAST_WEIGHTING = 0.1  # |log γ|


def departures(own: Params, pooled: bool = False) -> dict[str, str]:
    """By code, what the chooser also does. `own` has the draws of one chooser's parameters."""
    found = {}
    if (a := own.get("ambiguity")) is not None:
        for code, verb, sign in (("ambiguity_averse", "avoids", 1), ("ambiguity_seeking", "seeks", -1)):
            if np.mean(sign * a > 0) > _SURE and sign * np.median(a) > 0.2:
                found[code] = f"{verb} ambiguity ({np.median(a):.2f}, where 0 is SEU and 1 about maxmin)"
    if (lapse := own.get("lapse")) is not None and np.mean(lapse > 0.02) > _SURE:
        found["lapsing"] = f"answers about {np.median(lapse):.0%} of questions at random"
        found["lapsing"] += " (or seems to, as pooled subjects who differ would)" * pooled
    if (effects := own.get("position")) is not None:
        middle = np.median(effects, axis=0)
        favoured = middle.argmax()
        lead = effects[:, favoured] * len(middle) / (len(middle) - 1)  # over the others: effects sum to 0
        if np.mean(lead > 0) > 1 - (1 - _SURE) / len(middle) and np.median(lead) > 0.5:
            found["position_biased"] = (
                f"favours position {favoured + 1} (odds × {np.exp(np.median(lead)):.2g})"
            )
    return found


def weighting_side(gamma: np.ndarray) -> int:
    """−1 if γ is clearly below 1, 1 if clearly above, and otherwise 0."""
    middle = np.log(np.median(gamma))
    side = int(np.sign(middle))
    sure = np.mean(side * np.log(gamma) > 0) > _SURE_OF_WEIGHTING
    return side * bool(sure and abs(middle) > _LEAST_WEIGHTING)


class Lean(NamedTuple):
    """Of a chooser who weights probabilities."""

    side: int  # of 1, on which γ lies
    borrowed: bool = False  # whether it takes the other subjects' answers to show it


def weighting_in_words(side: int, gamma: np.ndarray | None) -> str:
    how = (
        f"The chooser gives too {'much' if side < 0 else 'little'} weight to small chances of extreme prizes"
    )
    if gamma is None:
        return f"{how}. That is not expected utility, and α counts it as noise."
    median, low, high = np.quantile(gamma, [0.5, 0.05, 0.95])
    return (
        f"{how}: γ is {median:.2f} [{low:.2f}, {high:.2f}], so a 5% chance counts as "
        f"{np.exp(-((-np.log(0.05)) ** median)):.1%}. That is not expected utility. The adjusted α is "
        "sensitivity to the weighted value, and the plain α counts the weighting as noise."
    )
