"""Each score of a condition's answers, as a tally."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from seusens.analysis.measures import seu_eta, shortfall
from seusens.analysis.predictive.dominance import dominated
from seusens.analysis.scores.standard import Standard
from seusens.analysis.scores.tally import Labelled, Tally, tally_of
from seusens.data.choice_set import ChoiceSet
from seusens.model.beliefs import centre
from seusens.model.grouping import group_rows, sum_by
from seusens.model.parameters import Params
from seusens.model.rule import Rule, thinned
from seusens.summaries.scores import ScoreName

Tallies = dict[ScoreName, Tally]
"""Without any score that no menu bears on."""

_DRAWS = 40, 500  # the fewest serve where answers are so many that the utility is all but known
_CELLS_IN_A_PASS = 10_000_000
_TINY = np.finfo(float).tiny


class _Shares(NamedTuple):
    """Of the attainable utility, for each group."""

    by_draw: np.ndarray  # (groups, draws) that the answers capture
    lowest: np.ndarray  # (groups,) that the worst options would: −1 in pairs


def tallies(rule: Rule, params: Params, standard: Standard | None = None) -> Tallies:
    """Of all the answers. `params` are the draws of the fit whose utility `captured` goes by."""
    (found,) = tallies_by_group(rule, params, np.zeros(len(rule.choices.menus), int), standard)
    answered = _answered(rule.choices)
    return found | ({"answered": answered} if answered else {})


def tallies_by_group(
    rule: Rule, params: Params, group: np.ndarray, standard: Standard | None = None
) -> list[Tallies]:
    """For each of the groups 0, 1, ... that `group` puts the trials in, leaving out those marked −1.

    All but `answered`, and only of the menus whose options all have stated probabilities.
    """
    c = rule.choices
    found: list[Tallies] = [{} for _ in range(group.max(initial=0) + 1)]
    trials = np.flatnonzero((group >= 0) & (rule.stated[c.menus] | ~c.offered).all(axis=1))
    if not len(trials):
        return found
    trials = trials[np.argsort(group[trials], kind="stable")]
    group, asked = group[trials], c.take(trials)
    row, first = group_rows(group, rule.chooser[trials], asked.menus)
    distinct = replace(
        rule,
        choices=asked.take(first).with_counts(sum_by(row, asked.counts, len(first))),
        first_answer=rule.first_answer[trials[first]],
    )
    members = csr_array((np.ones(len(first)), (group[first], range(len(first)))), (len(found), len(first)))
    starts = np.searchsorted(group, range(len(found) + 1))

    def add(name: ScoreName, earned: np.ndarray, possible: np.ndarray, shares: _Shares | None = None) -> None:
        for index, own in enumerate(map(slice, starts, starts[1:])):
            clusters = (asked.problem[own], c.problems), (asked.subject[own], c.subjects)
            more = () if shares is None else (shares.by_draw[index], shares.lowest[index])
            if tally := tally_of(earned[own], possible[own], *clusters, *more):
                found[index][name] = tally

    for name, etas in _expected_utilities(distinct, params, standard):
        gap, shares = _shortfalls(distinct, etas, members)
        lost, attainable = _lost(asked, gap[row])
        add(name, attainable - lost, attainable, shares)
    beaten = dominated(distinct)[row]
    add("dominated", (asked.counts * beaten).sum(axis=1), asked.counts.sum(axis=1) * beaten.any(axis=1))
    return found


def _expected_utilities(
    rule: Rule, params: Params, standard: Standard | None
) -> Iterator[tuple[ScoreName, Iterable[np.ndarray]]]:
    """Each score's η, in blocks of (draws, trials, slots)."""
    lotteries = rule.choices.lotteries
    assert lotteries is not None
    few = thinned(params, int(np.clip(_CELLS_IN_A_PASS // rule.choices.menus.size, *_DRAWS)))
    yield "captured", (seu_eta(rule, block) for block in rule.blocks(few))
    fixed: dict[ScoreName, Standard | None] = {"ev_captured": Standard(), "standard_captured": standard}
    for name, utility in fixed.items():
        if utility:
            eta = (centre(lotteries) * utility.utilities(lotteries.prizes)[lotteries.branches]).sum(axis=1)
            yield name, [eta[rule.choices.menus][None]]


def _shortfalls(rule: Rule, etas: Iterable[np.ndarray], members: csr_array) -> tuple[np.ndarray, _Shares]:
    """Each option's mean shortfall from its menu's best, and the shares captured."""
    total, captured = np.zeros(rule.choices.menus.shape), []
    for eta in etas:
        gap = shortfall(rule, eta)
        total += gap.sum(axis=0)
        lost, attainable = (members @ each.T for each in _lost(rule.choices, gap))
        captured.append(1 - lost / np.maximum(attainable, _TINY))
    by_draw = np.hstack(captured)
    gap, answers = total / by_draw.shape[1], rule.choices.counts.sum(axis=1)
    at_worst, attainable = members @ (gap.max(axis=1) * answers), members @ _lost(rule.choices, gap)[1]
    return gap, _Shares(by_draw, 1 - at_worst / np.maximum(attainable, _TINY))


def _lost(choices: ChoiceSet, gap: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On each trial, what the answers lose against a maximiser, and what random ones would."""
    by_chance = gap.sum(axis=-1) * (choices.counts.sum(axis=1) / choices.menu_sizes)
    return (gap * choices.counts).sum(axis=-1), by_chance


def _answered(choices: ChoiceSet) -> Tally | None:
    c, missed = choices, choices.n_missing
    problems, subjects = c.missing_problems, c.missing_subjects
    if problems is None:
        # Which is unknown, so assume what widens the interval most: that whole problems were skipped.
        skipped = ceil(missed * len(c.problems) / c.n_choices)
        problems = np.resize([f"unanswered {number} of {c.label}" for number in range(skipped)], missed)
    if subjects is None:
        subjects = np.resize(c.subjects[np.unique(c.subject)], missed)

    def with_missing(index: np.ndarray, labels: np.ndarray, missing: np.ndarray) -> Labelled:
        codes, every = pd.factorize(np.append(labels, missing))
        return np.append(codes[index], codes[len(labels) :]), every

    answers = c.counts.sum(axis=1)
    return tally_of(
        np.append(answers, np.zeros(missed)),
        np.append(answers, np.ones(missed)),
        with_missing(c.problem, c.problems, problems),
        with_missing(c.subject, c.subjects, subjects),
    )
