"""Power at any size without fitting: a normal approximation to each posterior, scaled to real fits."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator
from scipy.special import ndtr

from seusens.analysis.quantities import Z_95
from seusens.model.model import Model
from seusens.model.rule import Rule
from seusens.planning.design.information import Neighbourhood
from seusens.planning.power.planned import Size
from seusens.planning.power.simulation import Effect
from seusens.summaries.planning import ForecastPrecision

_CHOOSERS = 24
_LARGEST_CHANGE = 3.0  # of log α
_KNOTS = np.array([0, 0.12, 0.26, 0.45, 0.7, 1])
_CHANGES_TRIED = 80
_SPREAD_DOUBT = 0.4**2  # the variance of the log of the approximation's error in z's spread


class Forecast(NamedTuple):
    """For each of some changes of log α. z is the estimated change over its posterior sd."""

    z: np.ndarray
    z_sd: np.ndarray  # from one study to the next
    width: np.ndarray  # of log α's 90% interval in a condition
    effect_width: np.ndarray  # of the change's


@dataclass(frozen=True, eq=False)
class Approximation:
    """For one number of repeats. Arrays are (knots of log α, choosers, axes of the information)."""

    knots: np.ndarray  # how far log α has moved in the effect's direction
    strength: np.ndarray  # one problem's information along each axis
    loading: np.ndarray  # how log α moves along it, in the effect's direction
    offset: np.ndarray  # log α's distance from its prior's centre
    among: np.ndarray  # (choosers,) the variance of log α among subjects
    within: bool  # whether that cancels from the change

    @classmethod
    def of(cls, model: Model, problems: int, effect: Effect, seed: int) -> "Approximation":
        """The information is the median subject's. `model` gives each of its subjects that many problems."""
        knots = _KNOTS * max(_LARGEST_CHANGE, abs(np.log(effect.ratio)))
        pooled = replace(model, spec=replace(model.spec, subjects=False, adjustments_vary=False))
        asked, parts, among = problems * len(model.subjects), [], []
        for index in range(_CHOOSERS):
            rng = np.random.default_rng([seed, index])
            ((chooser, truth),) = effect.choosers([model], rng)
            among.append(truth["subject_sd"][0, 0] ** 2 if model.spec.subjects else 0)
            for knot in knots:
                moved = truth | {"alpha": truth["alpha"] * np.exp(effect.sign * knot)}
                rule = pooled.rules[0]
                # What a repeat reveals depends on the first answer.
                if "repetition" in model.spec.adjustments:
                    rule = Rule.of(pooled.spec, chooser.simulate(moved, rng).conditions[0])
                # The chooser may have a habit that this size of study, or the fit, has no term for.
                fitted = {name: x for name, x in moved.items() if name in pooled.parameters}
                near = Neighbourhood.of(pooled, pooled.for_condition(fitted, 0))
                scores = near.scores(rule) * np.sqrt(rule.choices.answers)[:, None]
                scores = scores.reshape(len(scores), -1)
                strength, axes = np.linalg.eigh(scores @ scores.T / asked)
                loading = effect.sign * model.spec.alpha_prior.sd * axes[0]
                parts.append((np.maximum(strength, 0), loading, near.offset * axes[0]))
        strength, loading, offset = (
            np.array(parts).reshape(_CHOOSERS, len(knots), 3, -1).transpose(2, 1, 0, 3)
        )
        return cls(knots, strength, loading, offset, np.array(among), effect.within)

    def forecast(self, size: Size, places: np.ndarray, changes: np.ndarray) -> Forecast:
        """All the answers bear on these subjects' mean, which misses the population's by their sd over √n."""
        left = 1 / (1 + size.subjects * size.problems * self.strength)  # the prior's share of the precision
        variance = (self.loading**2 * left).sum(axis=2)
        noise = (self.loading**2 * left * (1 - left)).sum(axis=2) / variance
        bias = -(self.loading * self.offset * left).sum(axis=2)

        moves = np.outer(changes, places)
        curves = PchipInterpolator(self.knots, np.stack([np.log(variance), noise, bias], axis=-1))
        log_variance, noise, bias = np.moveaxis(curves(moves), -1, 0)  # (changes, conditions, choosers)
        variance, of_people = np.exp(log_variance), self.among / size.subjects
        of_groups = of_people * (not self.within)
        weights = (places - places.mean()) / ((places - places.mean()) ** 2).sum()
        sd = np.sqrt(weights**2 @ (variance + of_groups))
        z = weights @ (moves[..., None] + bias) / sd
        z_variance = z.var(axis=1) + (weights**2 @ (variance * noise + of_groups) / sd**2).mean(axis=1)
        widths = (2 * Z_95 * np.sqrt(variance + of_people).mean(axis=(1, 2)), 2 * Z_95 * sd.mean(axis=1))
        return Forecast(z.mean(axis=1), np.sqrt(z_variance) + 1e-6, *widths)

    def row(
        self, size: Size, places: np.ndarray, effect: Effect, scaling: "Scaling", wanted: float
    ) -> ForecastPrecision:
        """Power, widths and the smallest effect that reaches the `wanted` power, with Monte Carlo errors."""
        tried = self.knots[-1] * np.linspace(0, 1, _CHANGES_TRIED) ** 2
        forecast = self.forecast(size, places, np.array([abs(np.log(effect.ratio)), *tried]))
        power, error = scaling.power(forecast)
        smallest, *ends = (
            _first_reaching(tried, power[1:] + side * error[1:], wanted) for side in (0, -1, 1)
        )
        ratio = None if smallest is None else float(np.exp(effect.sign * smallest))
        gaps = [abs(end - smallest) for end in ends if end is not None and smallest is not None]
        width, effect_width = float(forecast.width[0]), float(forecast.effect_width[0])
        return {
            "power": float(power[0]),
            "power_mcse": float(error[0]),
            "width": width * scaling.width[0],
            "width_mcse": width * scaling.width[1],
            "effect_width": effect_width * scaling.effect_width[0],
            "effect_width_mcse": effect_width * scaling.effect_width[1],
            "smallest_ratio": ratio,
            "smallest_ratio_mcse": ratio and ratio * float(np.mean(gaps)),
        }


def _first_reaching(changes: np.ndarray, power: np.ndarray, wanted: float) -> float | None:
    if power.max() < wanted:
        return None
    at = max(1, int((power >= wanted).argmax()))
    return float(np.interp(wanted, power[at - 1 : at + 1], changes[at - 1 : at + 1]))


@dataclass(frozen=True)
class Scaling:
    """Real fits over the approximation, at one size: each a factor and its Monte Carlo error."""

    z: tuple[float, float] = (1, 0)
    z_sd: tuple[float, float] = (1, 0)
    width: tuple[float, float] = (1, 0)
    effect_width: tuple[float, float] = (1, 0)

    @classmethod
    def of(cls, fits: pd.DataFrame, expected: Forecast) -> "Scaling":
        z = Z_95 * fits["change"] / fits["reach"]

        def factor(values: pd.Series, mean: np.ndarray) -> tuple[float, float]:
            return float(values.mean() / mean[0]), float(values.std() / len(values) ** 0.5 / mean[0])

        widths = factor(fits["width"], expected.width), factor(fits["effect_width"], expected.effect_width)
        # A few fits say little of a spread, so it is drawn toward the approximation's.
        doubt = 1 / (2 * len(z) - 2)
        trust = _SPREAD_DOUBT / (_SPREAD_DOUBT + doubt)
        spread = float(z.std() / expected.z_sd[0]) ** trust
        # Where next to nothing is expected, the ratio would be one of noise. The widths still say something.
        signal = (
            factor(z, expected.z)
            if max(expected.z[0], z.mean()) > 1
            else (1 / widths[1][0], widths[1][1] / widths[1][0] ** 2)
        )
        return cls(signal, (spread, spread * (trust * doubt) ** 0.5), *widths)

    def power(self, forecast: Forecast) -> tuple[np.ndarray, np.ndarray]:
        """And its Monte Carlo error."""
        sd = self.z_sd[0] * forecast.z_sd
        margin = (self.z[0] * forecast.z - Z_95) / sd
        error = np.hypot(self.z[1] * forecast.z / sd, margin * self.z_sd[1] / self.z_sd[0])
        return ndtr(margin), (ndtr(margin + error) - ndtr(margin - error)) / 2
