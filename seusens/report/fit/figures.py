"""The figures of a fit."""

from typing import Any

import numpy as np
from markupsafe import Markup

from seusens.report.chart import BLUE, INK, MUTED, ORANGE, Axis, Chart
from seusens.report.numbers import percent

Summary = dict[str, Any]
Models = list[tuple[str, Summary]]

_MOST_DOTS = 60


def _colour(name: str, models: Models) -> str:
    return ORANGE if name == "plain" and len(models) > 1 else BLUE


def _estimates(chart: Chart, x: Any, found: list[Summary], colour: str, size: float = 7) -> None:
    chart.intervals(x, [f["q05"] for f in found], [f["q95"] for f in found], colour)
    chart.dots(x, [f["median"] for f in found], colour, size)


def alpha_range(fits: list[Summary]) -> tuple[float, float]:
    """One axis for all conditions, wide enough for the middle of the prior too."""
    ends = [end for fit in fits for end in (fit["alpha_density"]["x"][0], fit["alpha_density"]["x"][-1])]
    prior = fits[0]["alpha_prior"]
    ends += [np.exp(prior["log_mean"] + side * min(1.5 * prior["log_sd"], 2.5)) for side in (-1, 1)]
    return min(ends), max(ends)


def prior_and_posterior(models: Models, limits: tuple[float, float]) -> Markup:
    chart = Chart(Axis("α", log=True))
    prior, x = models[0][1]["alpha_prior"], np.geomspace(*limits, 60)
    height = (
        np.exp(-0.5 * ((np.log(x) - prior["log_mean"]) / prior["log_sd"]) ** 2) / prior["log_sd"] / 2.5066
    )
    tallest = max(max(fit["alpha_density"]["density"]) for _, fit in models)
    chart.band(list(x), 0 * x, height * max(1, 0.12 * tallest / height.max()), MUTED, 0.25)
    for name, fit in models[::-1]:
        chart.line(fit["alpha_density"]["x"], fit["alpha_density"]["density"], _colour(name, models), 2.5)
    return chart.image("The prior and the posterior of α")


def alpha_by_covariate(
    x: list[float], by_condition: list[Models], among: list[Models] | None = None
) -> Markup:
    """As a panel `among` others, it shares their axis."""
    across = Axis(whole=all(float(at).is_integer() for at in x))
    if among:
        found = [fit["alpha"] for models in among for _, fit in models]
        ends = min(alpha["q05"] for alpha in found), max(alpha["q95"] for alpha in found)
        chart = Chart(across, Axis("α", *ends, log=True))
    else:
        lower_limits = any(fit["alpha"]["unbounded"] for models in by_condition for _, fit in models)
        chart = Chart(across, Axis("α", log=True) if lower_limits else Axis("α", low=0), (440, 250))
    shift = min(0.02 * np.ptp(x), np.diff(np.unique(x)).min() / 3)
    for place, (name, _) in enumerate(by_condition[0]):
        at = np.array(x) + (place - (len(by_condition[0]) - 1) / 2) * shift
        found = [models[place][1]["alpha"] for models in by_condition]
        _estimates(chart, at, found, _colour(name, by_condition[0]))
        unsure = [i for i, alpha in enumerate(found) if alpha["unbounded"] or not alpha["reliable"]]
        chart.dots(at[unsure], [found[i]["median"] for i in unsure], "#fff", 4.5)
    return chart.image("α and its 90% interval in each condition")


def choice_by_gap(fit: Summary) -> Markup:
    curve = fit["gap_curve"]
    gap, chart = (
        curve["gap"],
        Chart(Axis("Lead of the best option in η", 0), Axis("Best chosen", 0, 1, label=percent)),
    )
    if len(gap) == 1:
        chart.intervals(gap, curve["q05"], curve["q95"], BLUE)
    chart.band(gap, curve["q05"], curve["q95"], BLUE)
    chart.line(gap, curve["fitted"], BLUE)
    chart.dots(gap, curve["observed"], INK)
    return chart.image("How often the best option was chosen, against its lead in expected utility")


def utility_curve(fit: Summary, ordered: bool) -> Markup:
    curve = fit.get("utility_curve") or fit["utility_intervals"]
    amounts = curve.get("amount") or list(range(1, len(curve["median"]) + 1))
    x = Axis("Prize") if "amount" in curve else Axis("Consequence, worst to best", whole=True)
    chart = Chart(x, Axis("Utility", 0, 1))
    if "amount" in curve:
        chart.line([amounts[0], amounts[-1]], [0, 1], MUTED, 1, dashed=True)
    if ordered:
        chart.intervals(amounts, curve["q05"], curve["q95"], BLUE)
        chart.dots(amounts, curve["median"], BLUE)
    else:
        chart.band(amounts, curve["q05"], curve["q95"], BLUE)
    chart.line(amounts, curve["median"], BLUE, 1.5)
    return chart.image("Utility, with its 90% interval")


def subjects_in_order(fit: Summary) -> Markup:
    chart = Chart(Axis("Subjects, by α", whole=True), Axis("α", log=True))
    found = sorted((each["alpha"] for each in fit["subjects"]["individuals"]), key=lambda a: a["median"])
    if len(found) <= _MOST_DOTS:
        _estimates(chart, range(1, len(found) + 1), found, BLUE, 4.5)
    else:
        ranks = np.unique(np.linspace(1, len(found), 200).round().astype(int))  # about one to a pixel
        low, median, high = ([found[rank - 1][key] for rank in ranks] for key in ("q05", "median", "q95"))
        chart.intervals(ranks, low, high, BLUE, faint=True)
        chart.line(ranks, median, BLUE)
    return chart.image("Subjects' α, with 90% intervals")
