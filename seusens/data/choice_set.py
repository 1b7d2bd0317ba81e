"""The canonical form of choice data, which every layout is converted to."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from seusens.data.account import Account
from seusens.display import Displayed

EMPTY = -1
"""Pads the rows of `ChoiceSet.menus` beyond the menu's size."""


@dataclass(frozen=True, eq=False)
class Lotteries:
    """Stated probabilities: a row per alternative and a column per branch, padded with probability 0.

    A prize appears at most once in a row. The row of an alternative that has no lottery is all 0.
    """

    prizes: np.ndarray  # (prizes,) ascending, the same for every condition of a dataset
    branches: np.ndarray  # (alternatives, branches) indices into `prizes`
    p_low: np.ndarray  # (alternatives, branches)
    p_high: np.ndarray  # equal to `p_low` where the probability is exact

    @property
    def stated(self) -> np.ndarray:
        return self.p_high.sum(axis=1) > 0

    @property
    def ambiguous(self) -> bool:
        return bool((self.p_high > self.p_low).any())


@dataclass(frozen=True, eq=False)
class ChoiceSet:
    """One condition's trials, in the order of the input, and the alternatives that they offer."""

    label: str
    alternatives: np.ndarray  # (alternatives,) labels
    menus: np.ndarray  # (trials, slots) indices into `alternatives`, in the order shown where known
    counts: np.ndarray  # (trials, slots) times chosen: a single 1, or counts for aggregated data
    ordered: np.ndarray  # (trials,) whether the slots are the positions shown
    problem: np.ndarray  # (trials,) indices into `problems`
    problems: np.ndarray  # labels; without a problem column, one for each distinct set of alternatives
    subject: np.ndarray  # (trials,) indices into `subjects`
    subjects: np.ndarray  # labels, the same for every condition of a dataset; ["all"] without subjects
    features: np.ndarray | None = None  # (alternatives, features) as given; NaN rows only beside a lottery
    feature_names: tuple[str, ...] = ()
    lotteries: Lotteries | None = None
    covariates: dict[str, str | float] = field(default_factory=dict)  # this condition's `by` values
    n_missing: int = 0  # trials set aside because they have no answer
    missing_problems: np.ndarray | None = None  # (n_missing,) their problems' labels, where known
    missing_subjects: np.ndarray | None = None  # and their subjects'
    are_probabilities: bool = False  # whether `counts` are each trial's choice probabilities, and no sample
    weight: float = 1.0  # the power of their likelihood: how many sampled answers a trial is worth
    named: bool = True  # whether the alternatives' labels are the user's, and not descriptions made here

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    @cached_property
    def offered(self) -> np.ndarray:
        return self.menus != EMPTY

    @cached_property
    def menu_sizes(self) -> np.ndarray:
        return self.offered.sum(axis=1)

    @cached_property
    def answers(self) -> np.ndarray:
        """Choices per trial: 1, or the whole number of answers that a row of counts stands for."""
        return np.rint(self.counts.sum(axis=1)).astype(np.int64)

    @property
    def n_choices(self) -> int:
        return int(self.answers.sum())

    def with_counts(self, counts: np.ndarray) -> "ChoiceSet":
        """The same design with other, sampled answers."""
        return replace(self, counts=counts, are_probabilities=False, weight=1.0)

    def take(self, trials: np.ndarray) -> "ChoiceSet":
        """The trials that an index or a mask selects, over the same alternatives, problems and subjects."""
        per_trial = ("menus", "counts", "ordered", "problem", "subject")
        return replace(self, **{name: getattr(self, name)[trials] for name in per_trial})


@dataclass(frozen=True)
class Source:
    name: str  # the file's name without its folder, or "DataFrame"
    role: str  # "choices", "features", "lotteries" or "design"
    sha256: str


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Displayed):
    """Every condition of a study, and how the input was read."""

    conditions: tuple[ChoiceSet, ...]  # in numeric order where labels are numbers, else as first met
    by: tuple[str, ...] = ()
    consequences: int | None = None  # K, where the input states it
    from_stan_json: bool = False  # its features are never rescaled
    sources: tuple[Source, ...] = ()
    notes: tuple[str, ...] = ()  # plain sentences: the layout, and what was set aside or renormalised
    unanswered: dict[str, int] = field(default_factory=dict)  # trials of conditions with no answer at all
    account: Account | None = None  # of the input's rows and columns; None for a simulated design
    read_with: dict[str, Any] = field(default_factory=dict)  # the options that `load` was given
    subject_covariates: pd.DataFrame | None = None  # a row for each subject, by label, where a formula asks

    @property
    def covariates(self) -> pd.DataFrame:
        """A row per condition and a column per `by` column."""
        return pd.DataFrame([condition.covariates for condition in self.conditions])

    def table(self) -> pd.DataFrame:
        """A row per condition, with its size."""
        rows = [(c.label, c.n_choices, len(c.problems), len(c.alternatives)) for c in self.conditions]
        return pd.DataFrame(rows, columns=["condition", "n_choices", "n_problems", "n_alternatives"])
