"""What one unit of α means in a fit, and so whether two fits' values can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from seusens.model.rule import Rule
from seusens.model.scale import prizes_offered, ranges_differ

_SAME_SPREAD = 0.1


@dataclass(frozen=True, eq=False)
class Scale:
    facts: dict[str, str]  # each must be the same
    spread: float | None  # of the features as fitted: α falls as it grows
    units: tuple[str, ...] = ()  # each true description of the range of prizes that is 0 to 1

    @classmethod
    def of(cls, rules: Sequence[Rule]) -> "Scale":
        """From the conditions of one run, which share a model."""
        spec, prizes = rules[0].spec, rules[0].prizes
        facts = {"source of beliefs": spec.beliefs, "prior on α": str(spec.alpha_prior)}
        facts["α"] = "that of a typical subject" if spec.subjects else "one for all answers"
        if prizes is not None:
            facts["utility"] = spec.utility + " with loss aversion" * spec.loss_aversion
        if not spec.infers_beliefs:
            return cls(facts, None, _units(rules))
        facts["number of consequences"] = str(spec.consequences)
        facts["prior on the utilities"] = f"dirichlet({spec.concentration:g})"
        features = [rule.choices.features for rule in rules if rule.choices.features is not None]
        facts["number of features"] = str(features[0].shape[1])
        spread = float(np.sqrt(np.mean([np.nanvar(each, axis=0).sum() for each in features])))
        return cls(facts, spread, _units(rules))

    def differences(self, other: "Scale") -> list[str]:
        """Empty if α means the same in both."""
        differences = [
            f"the {name} is {own} against {other.facts[name]}".replace("the α", "α")
            for name, own in self.facts.items()
            if other.facts.get(name, own) != own
        ]
        if self.units and other.units and not {*self.units} & {*other.units}:
            differences.append(
                f"the range of prizes, which sets the unit of utility, is {self.units[0]} "
                f"against {other.units[0]}"
            )
        if self.spread and other.spread and abs(np.log(self.spread / other.spread)) > _SAME_SPREAD:
            differences.append(f"the spread of the features is {self.spread:.3g} against {other.spread:.3g}")
        return differences


def own_range(rule: Rule) -> tuple[float, float] | None:
    """The worst and the best prize of α's unit, if that is the range which this condition offers."""
    lotteries, scale = rule.choices.lotteries, rule.spec.scale
    if lotteries is None or rule.spec.infers_beliefs or scale == "menu":
        return None
    if scale == "condition":
        return tuple(lotteries.prizes[prizes_offered(lotteries)[[0, -1]]])
    return None if ranges_differ((rule.choices,)) else (lotteries.prizes[0], lotteries.prizes[-1])


def _units(rules: Sequence[Rule]) -> tuple[str, ...]:
    if rules[0].spec.scale == "menu":
        return ("each menu's own",)
    owned = [own_range(rule) for rule in rules]
    ranges = {
        own or (rule.prizes[0], rule.prizes[-1])
        for own, rule in zip(owned, rules, strict=True)
        if rule.prizes is not None
    }
    fixed = [f"{low:g} to {high:g}" for low, high in ranges if len(ranges) == 1]
    return (*fixed, *["each condition's own"] * all(owned))


def grouped_by_scale(scales: dict[str, Scale]) -> tuple[list[list[str]], list[str]]:
    """The runs whose α can be compared, and a sentence on how each two groups differ."""
    groups: list[list[str]] = []
    for name, scale in scales.items():
        alike = (group for group in groups if not any(scale.differences(scales[other]) for other in group))
        if group := next(alike, None):
            group.append(name)
        else:
            groups.append([name])
    reasons = [
        next(
            f"α is not comparable between {a} and {b}: {'; '.join(differences)}."
            for a in earlier
            for b in later
            if (differences := scales[a].differences(scales[b]))
        )
        for earlier, later in combinations(groups, 2)
    ]
    return groups, reasons
