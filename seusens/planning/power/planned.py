"""The study to be sized, and the models that `fit` would give it at any size."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from seusens.checks.simulated.target import open_design
from seusens.data.choice_set import EMPTY, ChoiceSet, Dataset, Source
from seusens.data.limits import check_limit
from seusens.data.load import load
from seusens.errors import InputError
from seusens.model.grouping import group_rows
from seusens.model.model import Model
from seusens.model.options import ModelOptions
from seusens.model.plan import Plan, plan_models
from seusens.model.scale import ranges_differ, with_own_prizes
from seusens.planning.design import DesignResult, make_design
from seusens.planning.design.pool import expected_values, offering
from seusens.planning.design.positions import counterbalance
from seusens.planning.design.result import FILES
from seusens.progress import Progress
from seusens.results.saving import read_summary
from seusens.study_file.inputs import text_features_of
from seusens.study_file.keys import Design, Study
from seusens.study_file.reading import read_study
from seusens.summaries.planning import StudySize
from seusens.toml_file import read_toml

MOST_PROBLEMS, MOST_SUBJECTS = 2000, 1000


class Size(NamedTuple):
    """Of one condition."""

    problems: int
    repeats: int
    subjects: int = 1

    @classmethod
    def of(cls, row: StudySize) -> "Size":
        return cls(row["problems"], row["repeats"], row.get("subjects", 1))

    @property
    def sought(self) -> int:
        """The number that a search varies: of subjects, or of one chooser's problems."""
        return self.subjects if self.subjects > 1 else self.problems

    def with_sought(self, count: int) -> "Size":
        return self._replace(subjects=count) if self.subjects > 1 else self._replace(problems=count)

    def with_conditions(self, conditions: int) -> StudySize:
        row: StudySize = {"problems": self.problems, "repeats": self.repeats, "conditions": conditions}
        return {"subjects": self.subjects, **row} if self.subjects > 1 else row


@dataclass(frozen=True, eq=False)
class Planned:
    size: Size  # as the user gave it
    lists: Callable[[int, int], Dataset]  # one condition's trials, from the problems and the repeats
    options: ModelOptions
    conditions: dict[str, list[Any]]  # the levels of each column
    most_problems: int
    sources: tuple[Source, ...]
    notes: tuple[str, ...]

    @property
    def runs_out(self) -> bool:
        """Whether the alternatives allow fewer problems than a search would otherwise consider."""
        return self.most_problems < MOST_PROBLEMS and not self.has_subjects

    @property
    def has_subjects(self) -> bool:
        return self.size.subjects > 1

    def trials(self, size: Size) -> Dataset:
        """One condition's. If the design's own subjects get different trials, new ones take those in turn."""
        dataset = self.lists(size.problems, size.repeats)
        (choices,) = dataset.conditions
        own = [np.flatnonzero(choices.subject == each) for each in np.unique(choices.subject)]
        lists = [own[index % len(own)] for index in range(size.subjects)]
        check_limit("rows", sum(map(len, lists)) * choices.menus.shape[1], "The design")
        subject = np.repeat(np.arange(size.subjects), list(map(len, lists)))
        labels = np.arange(size.subjects).astype(str)
        given = replace(choices.take(np.concatenate(lists)), subject=subject, subjects=labels)
        return replace(dataset, conditions=(given,))

    def plan(self, size: Size, places: np.ndarray, within: bool) -> Plan:
        """Of the whole study. Only a joint fit compares each subject with themselves."""
        dataset = self.trials(size)
        (choices,) = dataset.conditions
        group = size.subjects * (self.has_subjects and not within)  # new people in each further condition
        everyone = np.arange(size.subjects + group * (len(places) - 1)).astype(str)
        conditions = tuple(
            replace(
                choices,
                label=str(place),
                covariates={"level": float(place)},
                subject=choices.subject + index * group,
                subjects=everyone,
            )
            for index, place in enumerate(places)
        )
        options = replace(self.options, formula="level") if within else self.options
        return plan_models(replace(dataset, conditions=conditions), options)[0]

    def model(self, size: Size) -> Model:
        """Of one condition, and adjusted if any is, since `fit` leads with it unless it fails more checks."""
        plan = plan_models(self.trials(size), self.options)[0]
        (model,) = plan.adjusted or plan.plain
        return model


def open_planned(
    given: Any, keys: Mapping[str, Any] | None, keywords: dict[str, Any], seed: int, progress: Progress
) -> Planned:
    given = given[0] if isinstance(given, list | tuple) and len(given) == 1 else given
    path = Path(given) if isinstance(given, str | os.PathLike) else None
    keys = dict(keys or {})
    subjects = keys.pop("subjects", None)
    if subjects is not None and subjects not in range(1, MOST_SUBJECTS + 1):
        raise InputError(f"--design subjects=N takes a whole number from 1 to {MOST_SUBJECTS:,}.")
    tables: dict[str, Any] = {}
    if isinstance(given, DesignResult):
        tables = given.tables
    elif path and path.is_dir():
        if (saved := read_summary(path)).get("command") != "design":
            raise InputError(
                f"{path} holds the results of `seusens {saved.get('command')}`, and not a design."
            )
        tables = {name: path / file for name, file in FILES.items() if file in saved["files"]}
    if tables:
        given = {"design": Design.of_tables(tables)}
    is_study = path and path.suffix.lower() == ".toml" and "design" in read_toml(path)
    if given is None or is_study or isinstance(given, Mapping | Study):
        planned = _of_study(read_study(given or {}, keys), keywords, seed, progress)
    else:
        planned = _of_trials(*open_design(given, keys, keywords), seed)
    if planned.options.formula or planned.options.hierarchical:
        raise InputError(
            "power plans for conditions that are fitted apart, or with --within, together. Leave out the "
            "formula or h_m01."
        )
    if subjects is not None:
        planned = replace(planned, size=planned.size._replace(subjects=int(subjects)))
    if planned.has_subjects and (planned.options.pool or planned.options.model):
        raise InputError(
            "A pooled fit takes differences among people for an effect, so power sizes none. Leave out "
            f"--{'pool' if planned.options.pool else 'model'} to plan for subjects."
        )
    return planned


def _of_study(study: Study, keywords: dict[str, Any], seed: int, progress: Progress) -> Planned:
    options, data_options = ModelOptions.split(study.fit.flags | keywords)
    if used := [name for name, value in data_options.items() if value is not None]:
        hint = f" To make menus of them, use --design {used[0]}=FILE." * (used[0] in Design.model_fields)
        raise InputError(f"--{used[0]} needs a table of trials.{hint}")
    fit = study.fit.model_copy(update={"consequences": options.consequences})
    conditions = {name: levels for name, levels in study.factors.items() if len(levels) > 1}

    def dataset(design: Design) -> Dataset:
        assert design.choices is not None
        features = text_features_of(design, fit, progress)
        features = design.features if features is None else features
        return load(design.choices, features=features, lotteries=design.lotteries, require_answers=False)

    if study.design.choices is not None:
        return replace(_of_trials(dataset(study.design), options, seed), conditions=conditions)

    def lists(problems: int, repeats: int) -> Dataset:
        keys = study.design.model_copy(update={"problems": problems, "repeats": repeats})
        return dataset(Design.of_tables(make_design(keys, insist=False).tables))

    made = make_design(study.design).summary
    size = Size(made["problems"], made["repeats"])
    # Where the user leaves the number of lotteries open, it grows with the problems.
    keys = study.design
    open_ended = not keys.tables and keys.network is None and keys.alternatives is None
    most = MOST_PROBLEMS if open_ended else min(MOST_PROBLEMS, made["possible_problems"])
    sources = tuple(Source(**source) for source in made["provenance"]["inputs"])
    return Planned(size, lists, options, conditions, max(most, size.problems), sources, ())


def _of_trials(dataset: Dataset, options: ModelOptions, seed: int) -> Planned:
    first = dataset.conditions[0]
    stated = all(each.lotteries and each.lotteries.stated.all() for each in dataset.conditions)
    if stated and options.scale in (None, "condition") and ranges_differ(dataset.conditions):
        first = with_own_prizes(first)  # the other conditions' prizes would be utilities that no trial has
    subjects, asked = len(np.unique(first.subject)), len(group_rows(first.subject, first.problem)[1])
    own = Size(round(asked / subjects), max(1, round((first.n_choices + first.n_missing) / asked)), subjects)

    def lists(problems: int, repeats: int) -> Dataset:
        check_limit("rows", problems * repeats * first.menus.shape[1], "The design")
        same = (problems, repeats) == (own.problems, own.repeats)
        return replace(dataset, conditions=(first if same else _resized(first, problems, repeats, seed),))

    notes = ["More problems than the design has are taken to be new ones that resemble its own."]
    if len(dataset.conditions) > 1:
        notes.append(f"Every condition is given the trials of the first, {first.label}.")
    conditions = {str(name): list(levels) for name, levels in dataset.covariates.items()}
    return Planned(
        own, lists, options, conditions, max(MOST_PROBLEMS, own.problems), dataset.sources, tuple(notes)
    )


def _resized(choices: ChoiceSet, problems: int, repeats: int, seed: int) -> ChoiceSet:
    rows = choices.menus[np.unique(choices.problem, return_index=True)[1]]
    rows = rows[np.resize(np.random.default_rng(seed).permutation(len(rows)), problems)]
    menus = [tuple(row[row != EMPTY].tolist()) for row in rows]
    return offering(choices, *counterbalance(menus, repeats, expected_values(choices), seed))


def levels_of(
    planned: Planned, levels: Sequence[float] | None, count: int | None
) -> tuple[list[float], list[str]]:
    """The conditions' places on the scale along which α changes, and any note on that."""
    if levels is not None and count is not None:
        raise InputError("Give --levels or --conditions, and not both.")
    if levels is None and count is None and planned.conditions:
        own, *others = planned.conditions.values()
        if not others and all(isinstance(x, int | float) and not isinstance(x, bool) for x in own):
            levels = own if len(own) > 1 else None
        else:
            return [0, 1], [
                "The conditions are not on one numeric scale, so this is for any one pair of them."
            ]
    if levels is None:
        levels = range(2 if count is None else min(count, 1000))
    if not 2 <= len(set(levels)) == len(levels) <= 40:
        raise InputError("A study needs from 2 to 40 conditions, at different levels.")
    return sorted(map(float, levels)), []
