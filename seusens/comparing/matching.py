"""Scoring several choosers on the same problems."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from seusens.data.choice_set import ChoiceSet
from seusens.model.rule import Rule

_LEAST_SHARED = 0.25  # of each chooser's problems


def under_shared_labels(runs: Sequence[Sequence[Rule]]) -> list[list[Rule]]:
    """A run's labels mean nothing in another. So a problem takes the one that its lotteries first had."""
    earlier: dict[int, str] = {}
    relabelled = []
    for number, rules in enumerate(runs):
        own: dict[int, str] = {}
        renamed = []
        for rule in rules:
            labels = [f"{number} {label}" for label in rule.choices.problems]
            if rule.stated.all() and len(runs) > 1:
                contents = _contents(rule.choices).tolist()
                labels = [earlier.get(*pair) for pair in zip(contents, labels, strict=True)]
                own = dict(zip(contents, labels, strict=True)) | own
            renamed.append(replace(rule, choices=replace(rule.choices, problems=np.array(labels, object))))
        relabelled.append(renamed)
        earlier = own | earlier
    return relabelled


def _contents(choices: ChoiceSet) -> np.ndarray:
    """A hash of each problem's lotteries, whatever their names and order."""
    lotteries = choices.lotteries
    assert lotteries is not None
    branches = [lotteries.prizes[lotteries.branches], lotteries.p_low.round(9), lotteries.p_high.round(9)]
    table = pd.DataFrame(np.column_stack([each.ravel() + 0.0 for each in branches]))
    hashes = pd.util.hash_pandas_object(table, index=False).to_numpy().reshape(lotteries.branches.shape)
    alternatives = pd.util.hash_array((hashes * (lotteries.p_high > 0)).sum(axis=1))
    contents = np.zeros(len(choices.problems), np.uint64)
    contents[choices.problem] = (alternatives[choices.menus] * choices.offered).sum(axis=1)
    return contents


def matched(rules: Sequence[Rule]) -> tuple[list[Rule], int | None]:
    """The answers, weighted so that a problem counts alike for every chooser, and how many problems count.

    Otherwise one who skips the close calls would outscore one who answers them. A problem gets the weight of
    the fewest answers that any chooser gave to it. With few problems in common, nothing changes: None.
    """
    labels = [rule.choices.problems[rule.choices.problem] for rule in rules]
    codes, problems = pd.factorize(np.concatenate(labels))
    each = np.split(codes, np.cumsum([len(own) for own in labels])[:-1])
    answers = [
        np.bincount(own, rule.choices.counts.sum(axis=1), len(problems))
        for own, rule in zip(each, rules, strict=True)
    ]
    fewest = np.min(answers, axis=0)
    if (shared := np.count_nonzero(fewest)) < _LEAST_SHARED * max(map(np.count_nonzero, answers)):
        return list(rules), None
    weighted = []
    for rule, own, given in zip(rules, each, answers, strict=True):
        weights = (fewest / np.where(given > 0, given, 1))[own, None]
        alike = np.allclose(weights, weights[0])
        weighted.append(
            rule if alike else replace(rule, choices=rule.choices.with_counts(rule.choices.counts * weights))
        )
    return weighted, int(shared)
