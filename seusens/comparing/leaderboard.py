"""The arms of `seusens evaluate` in order, with their paired differences: within a run, or across runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from seusens.analysis.scores import Tallies, Tally, replicates_by_score, tally_of
from seusens.errors import InputError
from seusens.results.evaluation import Evaluation
from seusens.results.folder import SUMMARY, results_folder
from seusens.results.folder.manifest import object_in
from seusens.results.provenance import provenance
from seusens.results.saving import read_summary
from seusens.settings import Folder
from seusens.summaries.evaluate import (
    ArmDifference,
    ArmResult,
    Battery,
    ByProblem,
    EvaluationSummary,
    RankedArm,
)
from seusens.summaries.scores import ScoreName

_PAIRED: tuple[ScoreName, ...] = ("captured", "ev_captured", "standard_captured")


class Leaderboard(TypedDict):
    passed: bool
    arms: list[RankedArm]
    differences: list[ArmDifference]


def leaderboard(arms: Sequence[ArmResult], seed: int) -> Leaderboard:
    """By `captured`. Arms for which that is in doubt follow, by `ev_captured`."""

    def order(arm: ArmResult) -> tuple[bool, float]:
        score = arm["scores"].get("ev_captured" if arm["doubt"] else "captured")
        return bool(arm["doubt"]), -score["median"] if score else np.inf

    arms, differences = sorted(arms, key=order), []
    counted = [
        {
            name: tally
            for name, sums in arm["by_problem"].items()
            if (tally := _tally(sums)) and not (name == "captured" and arm["doubt"])
        }
        for arm in arms
    ]
    for score, places, replicates in replicates_by_score(counted, np.random.default_rng(seed)):
        labels, unit = [arms[place]["label"] for place in places], np.eye(len(places))
        for a, b in combinations(range(len(places)), 2):
            contrast = replicates.contrast(unit[a] - unit[b])
            differences.append(ArmDifference(score=score, a=labels[a], b=labels[b], **contrast))
    ranks = [None if arm["doubt"] else 1 + sum(order(other) < order(arm) for other in arms) for arm in arms]
    return {
        "passed": bool(arms) and not any(arm["flags"] or arm["doubt"] for arm in arms),
        "arms": [{**arm, "rank": rank} for arm, rank in zip(arms, ranks, strict=True)],
        "differences": differences,
    }


def by_problem(counted: Tallies) -> dict[ScoreName, ByProblem]:
    return {
        name: {
            "problems": tally.problems.labels.tolist(),
            "earned": tally.problems.earned.round(6).tolist(),
            "possible": tally.problems.possible.round(6).tolist(),
            "by_draw": (tally.value + tally.shifts).round(6).tolist(),
        }
        for name, tally in counted.items()
        if name in _PAIRED
    }


def _tally(sums: ByProblem) -> Tally | None:
    earned, possible, problems = map(np.array, (sums["earned"], sums["possible"], sums["problems"]))
    return tally_of_one(earned, possible, np.arange(len(problems)), problems, np.array(sums["by_draw"]), -1)


def tally_of_one(
    earned: np.ndarray, possible: np.ndarray, problem: np.ndarray, problems: np.ndarray, *more: Any
) -> Tally | None:
    """`tally_of`, for a single subject."""
    return tally_of(earned, possible, (problem, problems), (0 * problem, np.array(["all"])), *more)


def is_evaluation(run: object) -> bool:
    if isinstance(run, str | PathLike):
        return object_in(Path(run, SUMMARY)).get("command") == "evaluate"
    return isinstance(run, Evaluation)


def join_evaluations(runs: Mapping[str, Any], out: Folder | None, seed: int) -> Evaluation:
    """Forms are parallel, so a problem is paired with the one that has its place in another form."""
    summaries = _comparable(runs)
    if out is not None and Path(out, "answers.jsonl").exists():
        raise InputError(f"{out} holds a run, whose results would be lost. Give --out a different folder.")
    folder = None if out is None else results_folder(out, "evaluate")
    first, *_ = every = list(summaries.values())
    same_standard = len({summary["standard"] for summary in every}) == 1
    uses = Counter(arm["label"] for summary in every for arm in summary["arms"])
    arms: list[ArmResult] = []
    for name, summary in summaries.items():
        for arm in summary["arms"]:
            arms.append(own := arm.copy())
            own["label"] += f" ({name})" * (uses[arm["label"]] > 1)
            if not same_standard:
                own["scores"] = {k: x for k, x in arm["scores"].items() if k != "standard_captured"}
                own["by_problem"] = {k: x for k, x in arm["by_problem"].items() if k != "standard_captured"}
    forms = {arm["form"] for arm in arms}
    result = Evaluation(
        {
            **first,
            "title": None,
            "battery": {**first["battery"], "form": min(forms) if len(forms) == 1 else None},
            **leaderboard(arms, seed),
            "standard": first["standard"] if same_standard else None,
            "requirements": [],
            "usage": [],
            "notes": [f"{name}: {note}" for name, summary in summaries.items() for note in summary["notes"]],
            "provenance": provenance([], {"runs": list(runs)}, seed),
        }
    )
    if folder is not None:
        result.save(folder)
    return result


def _comparable(runs: Mapping[str, Any]) -> dict[str, EvaluationSummary]:
    summaries: dict[str, EvaluationSummary] = {}
    for name, run in runs.items():
        if not is_evaluation(run):
            raise InputError(f"{name} is no run of `seusens evaluate`, so it cannot join those that are.")
        summary = run.summary if isinstance(run, Evaluation) else read_summary(run)
        assert summary["command"] == "evaluate"
        if not summary["arms"]:
            raise InputError(f"{name} still has questions to ask. Finish it first.")
        summaries[name] = summary
    (first, wanted), *others = ((name, summary["battery"]) for name, summary in summaries.items())
    for name, battery in others:
        if (one := _asked(wanted)) != (other := _asked(battery)):
            raise InputError(
                f"{first} was asked {one}, and {name} {other}. Scores can be compared only within one "
                "version and the same sections."
            )
    return summaries


def _asked(battery: Battery) -> str:
    return f"version {battery['version']} of the {battery['name']} battery ({', '.join(battery['sections'])})"
