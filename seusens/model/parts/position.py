"""Position: where an option is shown adds to its log odds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from seusens.model import supports
from seusens.model.contrasts import contrasts
from seusens.model.grouping import group_rows
from seusens.model.parameters import Parameter, Params
from seusens.model.parts.part import ValuePart
from seusens.model.priors import Centred, Either, Normal

if TYPE_CHECKING:
    from seusens.model.model import Model
    from seusens.model.rule import Rule
    from seusens.model.stan.layout import Layout

_PRIOR = Centred(Either(Normal(0, 0.2), Normal(0, 1.5), odds=2))
_MEANING = "log odds in favour of the first option"
_MOST_PLACES = 10  # later positions share the effect of the last


class Position(ValuePart):
    name = noun = "position"
    parameters = (
        Parameter(
            "position",
            "position",
            _MEANING,
            _PRIOR,
            supports.SUM_TO_ZERO,
            0,
            True,
            ("place",),
            among_subjects=0.5,
        ),
    )

    def sizes(self, model: Model) -> dict[str, int]:
        widest = max(int(c.menu_sizes[c.ordered].max(initial=2)) for c in model.conditions)
        return {"place": min(widest, _MOST_PLACES)}

    def lacking(self, model: Model) -> str | None:
        known = any(choices.ordered.any() for choices in model.conditions)
        return None if known else "the order in which options were shown"

    def log_odds(self, rule: Rule, own: Params) -> np.ndarray:
        effects = own["position"].swapaxes(1, 2)
        places = np.minimum(np.arange(rule.choices.menus.shape[1]), effects.shape[1] - 1)
        return rule.choices.ordered[:, None, None] * effects[:, places]

    def headline(self, parameter: Parameter, draws: np.ndarray) -> np.ndarray:
        return draws[..., 0] - draws[..., 1:].mean(axis=-1)

    def stan_data(self, model: Model, layout: Layout) -> dict[str, Any]:
        answers, places = layout.answers, model.sizes["place"]
        chosen, rival = (
            (slot >= 0) * (1 + answers.rival_unit * places + np.minimum(slot, places - 1))
            for slot in (answers.chosen_slot, answers.rival_slot)
        )
        pair, example = group_rows(chosen, rival)
        return {
            "W": places,
            "position_contrasts": contrasts(places).T,
            "Y": len(example),
            "rival_places": pair + 1,
            "chosen_place": chosen[example] + 1,
            "rival_place": rival[example] + 1,
        }
