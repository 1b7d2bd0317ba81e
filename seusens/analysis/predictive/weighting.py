"""Whether the answers lean towards the options that a chooser who weights probabilities would favour."""

from dataclasses import replace

import numpy as np
from scipy.stats import binom

from seusens.analysis.owners import Owners
from seusens.analysis.predictive.check import LEVEL, Check, about
from seusens.analysis.predictive.scores import Fitted, fitted_blocks, is_best
from seusens.analysis.predictive.tails import Moments
from seusens.model.identification import LEAST_OWN_SHARE, own_share
from seusens.model.model import Model
from seusens.model.parameters import Params
from seusens.model.parts.weighting import Weighting
from seusens.model.rule import Rule

OWN_LEVEL = 0.05  # for one subject's own answers
_PART = Weighting()
_PROBE = 0.8  # a γ
_IDENTIFIED = 1e-3  # of what the menus say about γ, the share that the utility cannot mimic
_ADVICE = "which this model counts as noise or as the curve of utility. --adjust weighting estimates it."


class WeightingCheck:
    """Looks for a lean that all share and, with subjects, for too many who each lean their own way."""

    def __init__(self, rule: Rule) -> None:
        """`rule` should be merged."""
        plain = rule.spec.plain
        self._plain = replace(rule, spec=plain)
        self._weighted = replace(rule, spec=replace(plain, adjustments=(_PART.name,)))
        model = Model(plain, (rule.choices,))
        needless = _PART.name in rule.spec.adjustments or _PART.lacking(model)
        self.own_share = 0 if needless else own_share(model, _PART)
        self.applies = self.own_share > _IDENTIFIED
        self._everyone = Owners.of(rule, by_subject=False)
        self._subjects = Owners.of(rule, by_subject=True) if rule.spec.subjects else None
        self._present = len(np.unique(rule.choices.subject))
        self._blocks: list[np.ndarray] = []

    def lean(self, fitted: Fitted) -> np.ndarray:
        """What a γ below 1 would add to each option's log odds."""
        params = fitted.params
        weighted = self._weighted.menu_eta(params | {_PART.name: np.full_like(params["alpha"], _PROBE)})
        plain = self._plain.menu_eta(params) if fitted.rule.spec.adjustments else fitted.eta
        return (weighted - plain) * fitted.rule.sensitivity(params)[..., None]

    def add(self, fitted: Fitted) -> None:
        c, lean = fitted.rule.choices, self.lean(fitted)
        favoured = is_best(lean, c.offered)
        favoured &= favoured.sum(axis=2, keepdims=True) < c.menu_sizes[:, None]
        counts = [(favoured * each).sum(axis=(1, 2)) for each in (c.counts, fitted.expected)]
        leaning = np.zeros(len(lean))
        if self._subjects:
            leaning = (2 * _tails(lean, fitted, self._subjects).min(axis=0) < OWN_LEVEL).sum(axis=1)
        too_many = binom.sf(leaning - 1, self._present, OWN_LEVEL)
        self._blocks.append(
            np.array([*_tails(lean, fitted, self._everyone)[..., 0], too_many, *counts, leaning])
        )

    def result(self) -> Check:
        *tails, seen, expected, leaning = np.concatenate(self._blocks, axis=1).mean(axis=1).tolist()
        p_value = min(1.0, min(tails) * (3 if self._subjects else 2))
        passed = p_value >= LEVEL
        if not passed and min(tails[:2]) * 3 >= LEVEL:
            seen, expected = leaning, OWN_LEVEL * self._present
            message = (
                f"Of {self._present:,} subjects, about {about(seen)} weight probabilities, where chance "
                f"gives at most {about(expected)}. They do so in different ways, {_ADVICE}"
            )
        else:
            message = (
                "The option that gains most if small chances of extreme prizes count for more was chosen "
                f"about {about(seen)} times, where the model expects {about(expected)}."
            )
            if not passed:
                message += f" The chooser {'over' if tails[0] < tails[1] else 'under'}weights them, {_ADVICE}"
        return Check(_PART.name, passed, p_value, message, seen, expected)


def own_weighting(rule: Rule, params: Params, owners: Owners) -> np.ndarray:
    """(2, owners): p-values of expected utility, against a γ below 1 and against one above.

    All are 1 where a wrong curve of utility would give much the same answers.
    """
    if (check := WeightingCheck(rule)).own_share < LEAST_OWN_SHARE:
        return np.ones((2, owners.count))
    blocks = [_tails(check.lean(fitted), fitted, owners) for fitted in fitted_blocks(rule, params)]
    return np.concatenate(blocks, axis=1).mean(axis=1)


def _tails(lean: np.ndarray, fitted: Fitted, owners: Owners) -> np.ndarray:
    """(2, draws, owners)"""
    score = fitted.unexplained(lean, owners)
    observed = owners.total(np.einsum("dts,ts->dt", score, fitted.rule.choices.counts))
    return Moments.by_owner(score, fitted.expected, owners).tails(observed)
