"""A dataset back to the canonical tables."""

import numpy as np
import pandas as pd

from seusens.data.choice_set import ChoiceSet, Dataset


def to_tables(dataset: Dataset) -> dict[str, pd.DataFrame]:
    """The tables "choices" and, where stated, "features" and "lotteries".

    `load(**to_tables(dataset), by=dataset.by)` gives the dataset again. A trial without an answer is one
    row with no alternative, since only its count was kept.
    """
    by = dataset.by or (("condition",) if len(dataset.conditions) > 1 else ())
    tallied = any((each.answers != 1).any() or (each.counts % 1).any() for each in dataset.conditions)
    answer = "count" if tallied else "chosen"
    answer = "choice_probability" if any(each.are_probabilities for each in dataset.conditions) else answer
    tables = {}
    for role, parts in (
        ("choices", [_choices(each, answer) for each in dataset.conditions]),
        ("features", [_features(each) for each in dataset.conditions if each.features is not None]),
        ("lotteries", [_lotteries(each) for each in dataset.conditions if each.lotteries is not None]),
    ):
        if parts and role != "choices" and all(part.equals(parts[0]) for part in parts):
            tables[role] = parts[0]
        elif parts:
            labelled = [
                pd.concat([pd.DataFrame(_levels(each, by), index=part.index), part], axis=1)
                for each, part in zip(dataset.conditions, parts, strict=True)
            ]
            tables[role] = pd.concat(labelled, ignore_index=True)
    if "lotteries" in tables and tables["lotteries"]["p_low"].equals(tables["lotteries"]["p_high"]):
        tables["lotteries"] = tables["lotteries"].drop(columns="p_high").rename(columns={"p_low": "p"})
    if dataset.subject_covariates is not None:
        tables["choices"] = tables["choices"].join(dataset.subject_covariates, on="subject")
    if tables["choices"]["position"].isna().all():
        del tables["choices"]["position"]
    return tables


def _levels(condition: ChoiceSet, by: tuple[str, ...]) -> dict[str, object]:
    written = [condition.label] if len(by) == 1 else condition.label.split(", ")
    if len(written) == len(by):
        return dict(zip(by, written, strict=True))
    return {name: condition.covariates[name] for name in by}


def _choices(condition: ChoiceSet, answer: str) -> pd.DataFrame:
    trial, slot = np.nonzero(condition.offered)
    counts = condition.counts[trial, slot]
    frame = pd.DataFrame(
        {
            "subject": condition.subjects[condition.subject[trial]],
            "trial": trial + 1,
            "problem": condition.problems[condition.problem[trial]],
            "alternative": condition.alternatives[condition.menus[trial, slot]],
            "position": pd.Series(slot + 1, dtype="Int64").where(condition.ordered[trial]),
            answer: counts if (counts % 1).any() else pd.array(counts.astype(int), dtype="Int64"),
        }
    )
    if condition.n_missing:
        blank = pd.DataFrame({"trial": len(condition.menus) + np.arange(1, condition.n_missing + 1)})
        frame = pd.concat([frame, blank], ignore_index=True)
    return frame.drop(columns="subject") if list(condition.subjects) == ["all"] else frame


def _features(condition: ChoiceSet) -> pd.DataFrame:
    names = list(condition.feature_names) or None
    frame = pd.DataFrame(condition.features, pd.Index(condition.alternatives, name="alternative"), names)
    return frame.dropna(how="all").reset_index()


def _lotteries(condition: ChoiceSet) -> pd.DataFrame:
    lotteries = condition.lotteries
    assert lotteries is not None
    cells = np.nonzero(lotteries.p_high > 0)
    return pd.DataFrame(
        {
            "alternative": condition.alternatives[cells[0]],
            "outcome": lotteries.prizes[lotteries.branches[cells]],
            "p_low": lotteries.p_low[cells],
            "p_high": lotteries.p_high[cells],
        }
    )
