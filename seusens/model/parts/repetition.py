"""Repeats: a share of the answers to a problem that was met before copy the first one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from seusens.model import supports
from seusens.model.grouping import FRESH, first_answer_slots, first_asked
from seusens.model.parameters import Parameter, Params
from seusens.model.parts.part import AnswerPart
from seusens.model.priors import Beta, Either

if TYPE_CHECKING:
    from seusens.model.model import Model
    from seusens.model.rule import Rule
    from seusens.model.stan.layout import Layout

_MEANING = "share of repeats that copy the first answer"


class Repetition(AnswerPart):
    name, noun = "repetition", "repeats"
    # A subject has few repeats, which cannot tell a rare habit of all from a firm habit of a few.
    parameters = (
        Parameter(
            "repetition",
            "repetition",
            _MEANING,
            Either(Beta(1, 99), Beta(1, 1)),
            supports.RATE,
            0,
            True,
            among_subjects=2,
            sd_degrees=25,
        ),
    )
    loses_utility = False  # a copy is as good as the answer that it copies

    def lacking(self, model: Model) -> str | None:
        return None if any((first_asked(c) != FRESH).any() for c in model.conditions) else "repeated problems"

    def given_earlier(self, rule: Rule, own: Params, p: np.ndarray) -> np.ndarray:
        repeats = np.flatnonzero(rule.first_answer != FRESH)
        by_trial = p.transpose(1, 2, 0)
        copying = np.broadcast_to(own["repetition"], by_trial[:, 0].shape)[repeats]
        by_trial[repeats] *= 1 - copying[:, None]
        by_trial[repeats, rule.first_answer[repeats]] += copying
        return p

    def revise(self, rule: Rule, own: Params, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        slots = first_answer_slots(rule.choices.menus, counts, first_asked(rule.choices))
        copies = np.flatnonzero((slots != FRESH) & (rng.random(len(slots)) < own["repetition"][:, 0]))
        counts[copies] = np.eye(counts.shape[1])[slots[copies]]
        return counts

    def stan_data(self, model: Model, layout: Layout) -> dict[str, Any]:
        return {
            "kind_repeated": 1.0 * layout.answers.kind_repeated,
            "kind_same": 1.0 * layout.answers.kind_same,
        }

    def start(self, model: Model, parameter: Parameter, noise: np.ndarray) -> tuple[float, np.ndarray]:
        repeats = np.array([(rule.first_answer != FRESH).sum() for rule in model.rules])
        return -1, 1.5 / np.sqrt(1 + repeats / 15)
