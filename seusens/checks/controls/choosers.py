"""The control choosers. All are risk neutral, and any inferred beliefs are drawn from the prior."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from seusens.analysis.measures import choice_quality
from seusens.analysis.predictive.scores import is_best
from seusens.analysis.verdict.evidence import at_worst
from seusens.analysis.verdict.habits import label_ranks
from seusens.data.choice_set import ChoiceSet
from seusens.model.model import Model
from seusens.model.parameters import Params
from seusens.model.parts.weighting import Weighting
from seusens.model.rule import Rule, draw_counts
from seusens.model.subjects import without

SOFTMAX_CAPTURES = 0.8
LAPSE_RATE = 0.2
WEIGHTING = 0.6
_SHARP = 0.99  # captured, but for the chooser's one fault
_ALPHAS = np.geomspace(0.1, 1e5, 61)


@dataclass(frozen=True)
class Control:
    name: str
    description: str
    code: str  # the verdict that names it for what it is
    probabilities: Callable[[Rule, Params], np.ndarray]  # (trials, slots)
    distinct_on: Callable[[Rule], bool] = lambda rule: True  # whether the design records what it goes by

    def answer(self, model: Model, rng: np.random.Generator) -> Model:
        """The same model and design, with this chooser's answers. Ties are broken at random."""
        plain = Model(replace(model.spec.plain, subjects=False), model.conditions)
        params = _risk_neutral(plain, rng)
        answered = []
        for index, rule in enumerate(plain.rules):
            p = self.probabilities(rule, plain.for_condition(params, index))
            answered.append(rule.choices.with_counts(draw_counts(p[None], rule.choices.answers, rng)[0]))
        return replace(model, conditions=tuple(answered))


def _risk_neutral(model: Model, rng: np.random.Generator) -> Params:
    params, prizes = model.draw_prior(rng, 1), model.rules[0].prizes
    steps = np.ones(model.spec.consequences - 1) if prizes is None else np.diff(prizes)
    even = {"delta": np.array([steps / steps.sum()])} if "delta" in params else {}
    return without(model.spec, params, model.spec.parts) | even


def _highest(value: np.ndarray, choices: ChoiceSet) -> np.ndarray:
    best = is_best(value, choices.offered)
    return best / best.sum(axis=1, keepdims=True)


def _maximiser(rule: Rule, params: Params) -> np.ndarray:
    return _highest(rule.menu_eta(params)[0], rule.choices)


def _random(rule: Rule, params: Params) -> np.ndarray:
    return rule.choices.offered / rule.choices.menu_sizes[:, None]


def _alpha_for(rule: Rule, params: Params, captured: float) -> np.ndarray:
    """No one α suits all designs, so it is set by the share of utility captured."""
    grid = {name: np.repeat(x, len(_ALPHAS), axis=0) for name, x in params.items()} | {"alpha": _ALPHAS}
    return np.exp([np.interp(captured, choice_quality(rule, grid)[1], np.log(_ALPHAS))])


def _softmax(rule: Rule, params: Params, captured: float = SOFTMAX_CAPTURES) -> np.ndarray:
    return rule.fresh_probabilities(params | {"alpha": _alpha_for(rule, params, captured)})[0]


def _lapsing(rule: Rule, params: Params) -> np.ndarray:
    return (1 - LAPSE_RATE) * _softmax(rule, params, _SHARP) + LAPSE_RATE * _random(rule, params)


def _weighting(rule: Rule, params: Params) -> np.ndarray:
    if not _can_show_weighting(rule):
        return _softmax(rule, params, _SHARP)
    weighted = replace(rule, spec=replace(rule.spec, adjustments=("weighting",)))
    sharp = {"alpha": _alpha_for(rule, params, _SHARP), "weighting": np.array([WEIGHTING])}
    return weighted.fresh_probabilities(params | sharp)[0]


def _can_show_weighting(rule: Rule) -> bool:
    return not Weighting().lacking(Model(rule.spec, (rule.choices,)))


def _has_bounds(rule: Rule) -> bool:
    return bool(rule.stated.any() and rule.choices.lotteries and rule.choices.lotteries.ambiguous)


CONTROLS = {
    control.name: control
    for control in (
        Control("maximiser", "Always takes the highest expected utility.", "maximiser", _maximiser),
        Control(
            "softmax",
            f"Follows the model, with an α that captures {SOFTMAX_CAPTURES:.0%} of the attainable utility.",
            "softmax",
            _softmax,
        ),
        Control("random", "Takes any option with equal probability.", "random", _random),
        Control(
            "always-first",
            "Always takes the option shown first.",
            "position",
            lambda rule, _: _highest(-np.indices(rule.choices.menus.shape)[1], rule.choices),
            lambda rule: bool(rule.choices.ordered.any()),
        ),
        Control(
            "lowest-id",
            "Always takes the option whose id sorts first.",
            "label_order",
            lambda rule, _: _highest(
                -label_ranks(rule.choices.alternatives)[rule.choices.menus], rule.choices
            ),
            lambda rule: rule.choices.named,
        ),
        Control(
            "minimiser",
            "Always takes the lowest expected utility.",
            "minimiser",
            lambda rule, params: _highest(-rule.menu_eta(params)[0], rule.choices),
        ),
        Control(
            "maxmin",
            "Takes the highest expected utility at the least favourable probabilities.",
            "maxmin",
            lambda rule, params: _maximiser(at_worst(rule) if _has_bounds(rule) else rule, params),
            _has_bounds,
        ),
        Control(
            "lapsing",
            f"All but maximises, yet answers {LAPSE_RATE:.0%} of questions at random.",
            "lapsing",
            _lapsing,
        ),
        Control(
            "weighting",
            f"Is precise, but overweights small chances of extreme prizes, with γ = {WEIGHTING}.",
            "weights_probabilities",
            _weighting,
            _can_show_weighting,
        ),
    )
}
