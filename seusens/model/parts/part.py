"""What a part of a model says, once. Its class says which step of the choice rule it changes.

    utility → beliefs → expected utility × sensitivity → values → softmax → answers

A part is one module and one Stan file. Declaring its class registers it, and the rest follows from there:
its priors in Stan and in NumPy, simulation, calibration, storage, the summary and the report's tables.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from seusens.model.parameters import Parameter, Params
from seusens.model.priors import Prior, if_present
from seusens.model.supports import Support

if TYPE_CHECKING:
    from seusens.model.model import Model
    from seusens.model.rule import Rule
    from seusens.model.spec import Spec
    from seusens.model.stan.layout import Layout

PARTS: dict[str, Part] = {}
"""By name, in the order in which they act."""


class Part:
    name: ClassVar[str]
    noun: ClassVar[str]  # how a sentence names it
    parameters: ClassVar[tuple[Parameter, ...]] = ()
    stan_file: ClassVar[Path | None] = None  # by default, stan/parts/NAME.stan

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            PARTS[cls.name] = cls()

    def prior(self, spec: Spec, parameter: Parameter) -> Prior | None:
        """The declared one, unless the user can set it."""
        return parameter.prior

    def support(self, spec: Spec, parameter: Parameter) -> Support:
        return parameter.support

    def sizes(self, model: Model) -> dict[str, int]:
        """Of its parameters' own dimensions."""
        return {}

    def lacking(self, model: Model) -> str | None:
        """What the design would need, and has not, to inform it."""
        return None

    def stan_data(self, model: Model, layout: Layout) -> dict[str, Any]:
        """For the `data` block of its Stan file."""
        return {}

    def start(self, model: Model, parameter: Parameter, noise: np.ndarray) -> tuple[float, np.ndarray]:
        """A rough centre, and a width for each condition, on the unbounded scale.

        `noise` is the standard error of a logit that all of a condition's answers inform.
        """
        return 0, noise

    def headline(self, parameter: Parameter, draws: np.ndarray) -> np.ndarray | None:
        """The one number that a summary gives for a parameter, in each draw."""
        return None if parameter.dims else draws


class UtilityPart(Part):
    """Its parameters are traits: subjects differ in them, and conditions share them."""

    def utility(self, params: Params, x: np.ndarray, worth: np.ndarray) -> np.ndarray:
        """(..., K), from the prizes `x` in units of their range and what the parts before it gave.

        A prize of 0 is worth 0.
        """
        raise NotImplementedError


class UtilityCurve(UtilityPart):
    """A value of `--utility`."""

    def origin(self, amounts: np.ndarray) -> float:
        """The amount that the prizes are measured from."""
        return 0


class SensitivityPart(Part):
    def context(self, rule: Rule) -> np.ndarray:
        """(trials,) whole numbers, which differ where it gives an alternative different sensitivities."""
        return np.zeros_like(rule.chooser)

    def sensitivity(self, rule: Rule, params: Params, alpha: np.ndarray) -> np.ndarray:
        """(trials, draws), from α of that shape or of (1, draws)."""
        raise NotImplementedError


class Adjustment(Part):
    """A value of `--adjust`. The adjusted model has every one that the design can inform.

    Subjects may differ in it, so its methods take `own` values: (rows, draws, ...), with a row for each
    trial or alternative, or one row for all.
    """

    loses_utility: ClassVar[bool] = True
    mimics_utility: ClassVar[bool] = False  # so that some designs cannot tell it from the curve

    def prior(self, spec: Spec, parameter: Parameter) -> Prior | None:
        """Where subjects differ in a fault, some of them have it, so it has no chance of being absent."""
        return if_present(parameter.prior) if spec.adjustments_vary else parameter.prior


class BeliefPart(Adjustment):
    """It departs from stated probabilities, so expected utility by the SEU standard leaves it out."""

    def beliefs(
        self, rule: Rule, params: Params, alternatives: np.ndarray, chooser: np.ndarray, belief: np.ndarray
    ) -> np.ndarray:
        """(alternatives, branches, draws) for each one's `chooser`, from beliefs like that or of one draw."""
        raise NotImplementedError


class ValuePart(Adjustment):
    def log_odds(self, rule: Rule, own: Params) -> np.ndarray:
        """(trials, slots, draws), to add to α × expected utility."""
        raise NotImplementedError


class AnswerPart(Adjustment):
    """It mixes the softmax with another way to answer. Probabilities are (draws, trials, slots)."""

    def fresh(self, rule: Rule, own: Params, p: np.ndarray) -> np.ndarray:
        """For a problem met for the first time."""
        return p

    def given_earlier(self, rule: Rule, own: Params, p: np.ndarray) -> np.ndarray:
        """Given the answers that were really made before. It may change `p` in place."""
        return p

    def revise(self, rule: Rule, own: Params, counts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Simulated fresh answers, changed as `given_earlier` would have them."""
        return counts
