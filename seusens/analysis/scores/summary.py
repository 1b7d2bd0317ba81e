"""Tallies to the intervals, differences and slopes that a summary holds."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import get_args

import numpy as np

from seusens.analysis.quantities import MOST_COMPARED
from seusens.analysis.scores.counting import Tallies
from seusens.analysis.scores.replicates import DRAWS, Replicates, replicate
from seusens.data.choice_set import ChoiceSet
from seusens.summaries.scores import ScoreName, Scores, ScoreTrend

_MOST_AT_ONCE = 500


def replicates_by_score(
    counted: Sequence[Tallies], rng: np.random.Generator, draws: int = DRAWS
) -> Iterator[tuple[ScoreName, list[int], Replicates]]:
    """Each score, the places in `counted` that have it, and their paired replicates."""
    for name in get_args(ScoreName):
        if places := [place for place, each in enumerate(counted) if name in each]:
            yield name, places, replicate([counted[place][name] for place in places], rng, draws)


def scores_of(counted: Sequence[Tallies], rng: np.random.Generator, draws: int = DRAWS) -> list[Scores]:
    """The intervals of each of these conditions, subjects or sets of trials."""
    scores: list[Scores] = [{} for _ in counted]
    for start in range(0, len(counted), _MOST_AT_ONCE):
        for name, places, replicates in replicates_by_score(counted[start:][:_MOST_AT_ONCE], rng, draws):
            for place, interval in zip(places, replicates.intervals(), strict=True):
                scores[start + place][name] = interval
    return scores


def score_trends(
    conditions: Sequence[ChoiceSet], counted: Sequence[Tallies], rng: np.random.Generator
) -> dict[ScoreName, ScoreTrend]:
    """Each pair's difference and, along one numeric covariate, the least-squares slope."""
    trends: dict[ScoreName, ScoreTrend] = {}
    for name, places, replicates in replicates_by_score(counted, rng):
        if len(places) < 2:
            continue
        labels, unit = [conditions[place].label for place in places], np.eye(len(places))
        pairs = combinations(range(len(places)), 2) if len(places) <= MOST_COMPARED else ()
        trends[name] = {
            "pairwise": [
                {"a": labels[a], "b": labels[b], **replicates.contrast(unit[a] - unit[b])} for a, b in pairs
            ]
        }
        levels = [level for place in places for level in conditions[place].covariates.values()]
        if len(levels) == len(places) and all(isinstance(level, float) for level in levels):
            x = np.array(levels) - np.mean(np.array(levels))
            trends[name]["slope"] = replicates.contrast(x / (x @ x))
    return trends
