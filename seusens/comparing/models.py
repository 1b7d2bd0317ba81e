"""Which of the runs' fits are models of the same answers, and their comparison."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from seusens.checks.posterior.refits import hold_out
from seusens.comparing.prediction import order_models
from seusens.comparing.scores import Scores, by_importance, by_refits, fingerprint
from seusens.results.fit import FitResult
from seusens.sampling.posterior import Posterior
from seusens.settings import RunSettings
from seusens.summaries.compare import ModelComparison

Part = tuple[Posterior, tuple[int, ...]]  # a fit, and which of its conditions


@dataclass(frozen=True, eq=False)
class _Candidate:
    """One model's account of a whole run, or of one condition."""

    name: str
    data: str
    whole: bool
    parts: tuple[Part, ...]

    @property
    def conditions(self) -> list[Any]:
        return [fit.model.rules[i].merged.choices for fit, indices in self.parts for i in indices]


def compare_models(runs: dict[str, FitResult], folds: int, settings: RunSettings) -> list[ModelComparison]:
    """An entry for each set of answers that has two or more models: whole runs, then conditions."""
    models = [(name, *each) for name, run in runs.items() for each in _models(name, run, named=len(runs) > 1)]
    return compare_fits(models, folds, settings)


def compare_fits(
    models: Iterable[tuple[str, str, Sequence[Posterior]]], folds: int, settings: RunSettings
) -> list[ModelComparison]:
    """The same, from each run's name, a model's name and its fits."""
    same: dict[str, list[_Candidate]] = {}
    for model in models:
        for candidate in _candidates(*model):
            same.setdefault(fingerprint(candidate.conditions), []).append(candidate)
    groups = [group for group in same.values() if len({each.name for each in group}) > 1]
    groups.sort(key=lambda group: not any(each.whole for each in group))

    fits = list(dict.fromkeys(fit for group in groups for each in group for fit, _ in each.parts))
    if folds:
        refitted = hold_out([fit.model for fit in fits], folds, settings)
        held = dict(zip(fits, refitted, strict=True))

    @cache
    def score(fit: Posterior, conditions: tuple[int, ...]) -> Scores:
        return by_refits(held[fit], conditions) if folds else by_importance(fit, conditions)

    comparisons: list[ModelComparison] = []
    for done, group in enumerate(groups):
        settings.progress("Comparing models", done, len(groups))
        scores = {each.name: Scores.joined([score(*part) for part in each.parts]) for each in group}
        comparison: ModelComparison = {
            "data": " = ".join(dict.fromkeys(each.data for each in group)),
            "whole": any(each.whole for each in group),
            "n_choices": sum(choices.n_choices for choices in group[0].conditions),
            **order_models(scores),
        }
        comparisons.append(comparison)
    return comparisons


def _models(name: str, run: FitResult, *, named: bool) -> Iterator[tuple[str, list[Posterior]]]:
    models: dict[tuple[int, int], list[Posterior]] = {}
    for role in sorted(run.fits):
        models.setdefault((role.plan, role.adjusted), []).append(run.fits[role])
    for (_, adjusted), fits in models.items():
        spec = fits[0].model.spec
        kind = "adjusted" if adjusted else "plain" if spec.name == "default" else spec.name
        model = kind + f" with {spec.beliefs} beliefs" * ("inferred" in run.summary) + f" ({name})" * named
        yield model, fits


def _candidates(run: str, model: str, fits: Sequence[Posterior]) -> Iterator[_Candidate]:
    parts = tuple((fit, tuple(range(len(fit.model.conditions)))) for fit in fits)
    yield _Candidate(model, run, True, parts)
    singly = [(fit, i) for fit, indices in parts for i in indices]
    for fit, i in singly if len(singly) > 1 else ():
        yield _Candidate(model, f"{run} at {fit.model.conditions[i].label}", False, ((fit, (i,)),))
