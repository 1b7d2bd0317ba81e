"""Choosers in order, among those that can be compared."""

from collections.abc import Sequence

import numpy as np

from seusens.analysis.scores import Replicates, Standard, scores_of
from seusens.comparing.cautions import cautions_of
from seusens.comparing.choosers import Chooser, choosers_of, conditions_of
from seusens.comparing.matching import matched
from seusens.comparing.measure import Measure
from seusens.comparing.overall import overall_contrasts
from seusens.comparing.scales import Scale, grouped_by_scale
from seusens.errors import InputError
from seusens.phrases import listing, quoted
from seusens.results.fit import FitResult
from seusens.summaries.common import sensitivity_of
from seusens.summaries.compare import RankedChooser, Ranking, Rankings
from seusens.summaries.scores import ScoreName, Scores

_RANK_BY: dict[str, ScoreName | None] = {
    "captured": "captured",
    "ev_captured": "ev_captured",
    "standard_captured": "standard_captured",
    "alpha": None,
}
_CLEAR = 0.95


def rank_choosers(
    runs: dict[str, FitResult], rank_by: str | None, standard: Standard | None, seed: int
) -> Rankings:
    """One ranking of the runs that go by a score, and one for each scale of α among the others."""
    score = _score_named(rank_by, runs, standard)
    rng, choosers = np.random.default_rng(seed), choosers_of(runs, standard)
    scored = [name for name, run in runs.items() if score and run.summary["model"]["beliefs"] == "stated"]
    scales = {
        name: Scale.of([rule for rule, _ in conditions_of(run, False)])
        for name, run in runs.items()
        if name not in scored
    }
    groups, reasons = grouped_by_scale(scales)
    if scored and scales:
        groups.insert(0, scored)
        reasons.append(
            f"Scores need stated probabilities, so these are ranked apart, by α: {', '.join(scales)}."
        )
    rankings = []
    for group in groups or [scored]:
        summaries = [runs[name].summary for name in group]
        adjusted = any(each["leading"] == "adjusted" for each in summaries)
        available = all(each["model"]["adjustments"] for each in summaries)
        measure = Measure(score if group is scored else None, adjusted and available)
        rankings.append(_ranking([each for each in choosers if each.run_name in group], measure, rng))
    return {"rankings": rankings, "not_comparable": reasons}


def _score_named(
    rank_by: str | None, runs: dict[str, FitResult], standard: Standard | None
) -> ScoreName | None:
    name = "captured" if rank_by is None else str(rank_by).strip().lower().replace("-", "_")
    if name not in _RANK_BY:
        raise InputError(f"--rank-by takes one of {listing(_RANK_BY)}, and not {quoted(rank_by)}.")
    if name == "standard_captured" and not standard:
        raise InputError(
            "--rank-by needs --standard to rank by standard_captured, unless all the fits had one."
        )
    if (
        rank_by
        and _RANK_BY[name]
        and all(run.summary["model"]["beliefs"] != "stated" for run in runs.values())
    ):
        raise InputError(
            f"--rank-by {quoted(name)} needs stated probabilities, which none of these fits has."
        )
    return _RANK_BY[name]


def _ranking(choosers: Sequence[Chooser], measure: Measure, rng: np.random.Generator) -> Ranking:
    scores = scores_of([chooser.tallies for chooser in choosers], rng)
    entries = {each: _entry(each, measure, own) for each, own in zip(choosers, scores, strict=True)}
    objections = {chooser: why for chooser in choosers if (why := measure.objection(chooser))}
    kept = [chooser for chooser in choosers if chooser not in objections]
    ranked, shared = [], None
    if kept:
        ranked = _ranked([entries[each] for each in kept], measure.replicates([kept], rng), measure)
        shared = matched([chooser.rule for chooser in kept])[1] if measure.score else None
    return {
        "runs": list(dict.fromkeys(chooser.run_name for chooser in choosers)),
        "rank_by": measure.score or "alpha",
        "model": "adjusted" if measure.adjusted else "plain",
        "choosers": ranked,
        "unranked": [{**entries[chooser], "reason": why} for chooser, why in objections.items()],
        "overall": overall_contrasts(kept, measure, rng),
        "message": _message(ranked, measure),
        "cautions": cautions_of(kept, measure, shared),
    }


def _entry(chooser: Chooser, measure: Measure, scores: Scores) -> RankedChooser:
    condition, fit = chooser.condition, measure.fit_of(chooser)
    # The fit's own intervals, where it has them, so that both pages show the same figures.
    saved = condition.get("scores", {}).copy()
    if chooser.run.summary.get("standard") != str(chooser.standard):
        saved.pop("standard_captured", None)
    return {
        "name": chooser.name,
        "run": chooser.run_name,
        "condition": condition["label"],
        "n_choices": condition["n_choices"],
        **sensitivity_of(fit),
        "scores": scores | saved,
        "lost_utility": condition.get("adjusted", condition).get("lost_utility", {}),
        "failed_checks": [check["name"] for check in fit["checks"] if not check["passed"]],
        "verdict": condition["verdict"],
        "rank": None,
        "rank_q05": None,
        "rank_q95": None,
        "p_above_next": None,
    }


def _ranked(entries: list[RankedChooser], replicates: Replicates, measure: Measure) -> list[RankedChooser]:
    """The entries in order, with their ranks and the chance that each is above the next."""
    order, intervals = np.argsort(-replicates.values, kind="stable"), replicates.intervals()
    draws = replicates.draws[:, order]
    ranks = (-draws).argsort(axis=1).argsort(axis=1) + 1
    low, high = np.quantile(ranks, [0.05, 0.95], axis=0, method="nearest")
    ranked = [entries[index].copy() for index in order]
    for place, entry in enumerate(ranked):
        rank = place + 1
        entry.update(
            {"rank": rank, "rank_q05": min(int(low[place]), rank), "rank_q95": max(int(high[place]), rank)}
        )
        if measure.score:
            entry["ranked_score"] = intervals[order[place]]
        # What lies above a lower limit on α is the prior, so nothing can be placed above one.
        if rank < len(ranked) and (measure.score or not ranked[rank]["alpha"]["unbounded"]):
            entry["p_above_next"] = float(np.mean(draws[:, place] > draws[:, rank]))
    return ranked


def _message(ranked: list[RankedChooser], measure: Measure) -> str:
    if len(ranked) < 2:
        return (
            f"{ranked[0]['name']} has no other to be ranked with." if ranked else "No chooser can be ranked."
        )
    first, second = ranked[:2]
    if (p := first["p_above_next"]) is None:
        return f"{second['name']} has only a lower limit on α, so it cannot be placed below {first['name']}."
    sound = measure.score not in (None, "captured") or all(each["alpha"]["reliable"] for each in ranked[:2])
    chance = f"P = {p:.2f}" if p < 0.995 else "P > 0.99"
    joint = "above" if p >= _CLEAR else "but not clearly above"
    return (
        f"By {measure.name}, the highest is {first['name']}, {joint} {second['name']} ({chance})."
        + " An estimate is unreliable." * (not sound)
    )
