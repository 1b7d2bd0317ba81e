"""From a dataset and the user's options to the models to fit."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from seusens.data.choice_set import ChoiceSet, Dataset
from seusens.errors import InputError
from seusens.model.adjustment_choice import confounded_terms, with_adjustments
from seusens.model.beliefs import standardise_features
from seusens.model.model import Model
from seusens.model.options import PRESETS, ModelOptions
from seusens.model.parameters import summary_key
from seusens.model.parts import parts_of
from seusens.model.parts.part import Adjustment, UtilityPart
from seusens.model.priors import LogNormal, parse_prior
from seusens.model.regression import joined, regression_of
from seusens.model.scale import ranges_differ, with_own_prizes
from seusens.model.spec import Spec
from seusens.model.utility_choice import MOST_PRIZES_FOR_DEFAULT_ORDERED, choose_utility, model_of


@dataclass(frozen=True, eq=False)
class Plan:
    """One way of getting beliefs. Each tuple has a model for every condition, or one for them all."""

    plain: tuple[Model, ...]
    adjusted: tuple[Model, ...]  # empty under --no-adjust or a published model
    standardised: bool
    notes: tuple[str, ...]
    limits: dict[str, str] = field(default_factory=dict)  # what the menus cannot reveal, by a finding's code
    scale: str = "shared"  # as `--scale` names it

    @property
    def spec(self) -> Spec:
        return self.plain[0].spec

    def with_conditions(self, conditions: tuple[ChoiceSet, ...]) -> "Plan":
        """The first condition's models, apart from any regression, for each of these sets of answers."""
        plain, adjusted = (
            tuple(Model(m.spec.unregressed, (c,)) for m in models[:1] for c in conditions)
            for models in (self.plain, self.adjusted)
        )
        return replace(self, plain=plain, adjusted=adjusted)


def plan_models(dataset: Dataset, options: ModelOptions) -> tuple[Plan, ...]:
    """Two plans where every alternative has both features and a lottery, the anchored one first."""
    options = options.with_what_formulas_need()
    return tuple(_plan(dataset, options, beliefs) for beliefs in _kinds_of_belief(dataset, options))


def _has_features(choices: ChoiceSet) -> np.ndarray:
    if choices.features is None:
        return np.zeros(len(choices.alternatives), dtype=bool)
    return ~np.isnan(choices.features).any(axis=1)


def _has_lottery(choices: ChoiceSet) -> np.ndarray:
    return (
        np.zeros(len(choices.alternatives), bool) if choices.lotteries is None else choices.lotteries.stated
    )


def _kinds_of_belief(dataset: Dataset, options: ModelOptions) -> list[str]:
    featured = np.concatenate([_has_features(c) for c in dataset.conditions])
    stated = np.concatenate([_has_lottery(c) for c in dataset.conditions])
    if not (featured | stated).all():
        raise InputError(
            "Nothing describes the alternatives. Give their probabilities with --lotteries, or their "
            "attributes with --features."
        )
    if options.model is None:
        kinds = ["stated"] * int(stated.all()) + ["inferred"] * int(featured.all())
        return kinds or ["both"]
    beliefs = PRESETS[options.model].beliefs
    if not featured.any():
        raise InputError(
            f"--model {options.model} infers beliefs, so it needs --features. For stated probabilities "
            "alone, leave out --model, and set the prior with --alpha-prior."
        )
    if beliefs == "both" and (stated.all() or not stated.any()):
        raise InputError(
            f"--model {options.model} needs two kinds of alternative: some with features only, and some with "
            "lotteries."
        )
    return [beliefs]


def _plan(dataset: Dataset, options: ModelOptions, beliefs: str) -> Plan:
    conditions, notes = dataset.conditions, []
    if beliefs == "inferred" and not all(_has_features(c).all() for c in conditions):
        conditions = tuple(_wholly(c, _has_features(c)) for c in conditions)
        notes.append(f"{options.model} has no stated beliefs, so the trials with lotteries were set aside.")
    standardised = not (
        beliefs == "stated" or options.raw_features or options.model or dataset.from_stan_json
    )
    if standardised:
        conditions = standardise_features(conditions)

    spec = replace(PRESETS[options.model] if options.model else Spec(), beliefs=beliefs)
    spec = replace(spec, consequences=_consequences(dataset, options, beliefs))
    if options.alpha_prior:
        spec = replace(
            spec, alpha_prior=LogNormal(*parse_prior(options.alpha_prior, "lognormal", "--alpha-prior"))
        )
    if options.concentration:
        spec = replace(spec, concentration=options.concentration)
    if beliefs == "inferred":
        _check_features_differ(conditions)
    if beliefs == "both":
        _check_kinds_of_trial(spec, conditions)

    groups: list[tuple[ChoiceSet, ...]] = [(condition,) for condition in conditions]
    formulas, of_subjects = options.formulas, dataset.subject_covariates
    if formulas or options.hierarchical:
        if len(conditions) < 2 and of_subjects is None:
            raise InputError("A regression needs two or more conditions. Name their column with --by.")
        formulas = formulas or {"alpha": " + ".join(f"`{name}`" for name in dataset.covariates)}
        groups = [conditions]
    scale = _scale(spec, conditions, options)
    if scale == "condition" and len(groups) > 1:
        groups = [(with_own_prizes(condition),) for condition in conditions]
    else:
        spec = replace(spec, scale=scale)
    spec, passed_over, cautions = choose_utility(
        spec, groups, options, lotteries_given=conditions[0].lotteries is not None
    )

    plain = tuple(_with_subjects(spec, group, pool=options.pool or bool(options.model)) for group in groups)
    if formulas:
        plain = (joined(plain[0], formulas.get("alpha"), of_subjects, published=bool(options.model)),)
    adjusted = tuple(
        with_adjustments(model, options) for model in plain if options.adjust and not options.model
    )
    plain, adjusted = (
        tuple(_regressed(model, formulas, of_subjects) for model in models) for models in (plain, adjusted)
    )
    if not (beliefs == "inferred" and all(_has_lottery(c).all() for c in conditions)):  # beside another plan
        _check_formulas(formulas, (adjusted or plain)[0].spec)
    limits = {"simpler_utility": passed_over[-1]} if passed_over else {}
    if not options.named_adjustments:
        limits |= confounded_terms(adjusted)
    return Plan(plain, adjusted, standardised, (*notes, *passed_over, *cautions), limits, scale)


def _scale(spec: Spec, conditions: tuple[ChoiceSet, ...], options: ModelOptions) -> str:
    """Inferred beliefs reach every consequence, whatever the condition."""
    if spec.infers_beliefs:
        return "shared"
    scale = options.scale or "condition"
    return "shared" if scale == "condition" and not ranges_differ(conditions) else scale


def _consequences(dataset: Dataset, options: ModelOptions, beliefs: str) -> int:
    lotteries = dataset.conditions[0].lotteries
    stated = dataset.consequences
    # Inferred beliefs beside lotteries have as many consequences as prizes, if these are few.
    borrow = lotteries and len(lotteries.prizes) <= MOST_PRIZES_FOR_DEFAULT_ORDERED
    if lotteries and (beliefs != "inferred" or (borrow and not (stated or options.consequences))):
        if len(lotteries.prizes) < 2:
            raise InputError("The lotteries have a single prize, so all have the same expected utility.")
        if beliefs != "both":
            return len(lotteries.prizes)
        stated = len(lotteries.prizes)
    if stated and options.consequences not in (None, stated):
        raise InputError(
            f"--consequences is {options.consequences}, but the input has {stated}. Leave it out."
        )
    if not (count := stated or options.consequences):
        raise InputError(
            "Inferring beliefs from features needs --consequences K: how many outcomes, from worst to best, "
            "an alternative can lead to."
        )
    return count


def _offers_only(choices: ChoiceSet, kind: np.ndarray) -> np.ndarray:
    return (kind[choices.menus] | ~choices.offered).all(axis=1)


def _wholly(choices: ChoiceSet, kind: np.ndarray) -> ChoiceSet:
    """The trials that offer only alternatives of this kind."""
    if not (trials := _offers_only(choices, kind)).any():
        raise InputError(f"Condition {choices.label!r} has no trial whose options all have features.")
    return choices.take(trials)


def _check_features_differ(conditions: tuple[ChoiceSet, ...]) -> None:
    for choices in conditions:
        assert choices.features is not None
        kind = np.unique(choices.features, axis=0, return_inverse=True)[1].ravel()[choices.menus]
        if not (choices.offered & (kind != kind[:, :1])).any():
            raise InputError(
                f"In condition {choices.label!r}, each menu's options have the same features, so no answer "
                "says anything about α. Give features that tell the options apart."
            )


def _check_kinds_of_trial(spec: Spec, conditions: tuple[ChoiceSet, ...]) -> None:
    for choices in conditions:
        stated = _has_lottery(choices)
        if stated[choices.menus[choices.offered]].all():
            raise InputError(f"Condition {choices.label!r} has only lotteries. Fit it apart, with --where.")
        if spec.risky and not (_offers_only(choices, stated) | _offers_only(choices, ~stated)).all():
            raise InputError(
                f"{spec.name} gives risky and uncertain choices their own sensitivities, so no menu can mix "
                "the two. m_1 allows it."
            )


def _with_subjects(spec: Spec, group: tuple[ChoiceSet, ...], *, pool: bool) -> Model:
    model = model_of(spec, group).without_absent_subjects()
    return replace(model, spec=replace(model.spec, subjects=len(model.subjects) > 1 and not pool))


def _regressed(model: Model, formulas: dict[str, str], of_subjects: pd.DataFrame | None) -> Model:
    """With the formulas for its parts' parameters. Inferred beliefs would absorb any change in utility."""
    spec = model.spec
    parameters = spec.parameters_of(UtilityPart) * (not spec.infers_beliefs) + spec.parameters_of(Adjustment)
    names = [each.name for each in parameters if each.name in formulas]
    spec = replace(spec, regressions=tuple(regression_of(x, formulas[x], model, of_subjects) for x in names))
    return replace(
        model, spec=replace(spec, adjustments_vary=spec.adjustments_vary or spec.adjusts_by_covariates)
    )


def _check_formulas(formulas: dict[str, str], spec: Spec) -> None:
    for name in formulas.keys() - {"alpha", *spec.regressed}:
        if any(each.name == name for part in parts_of(Adjustment).values() for each in part.parameters):
            cause = "--adjust or --no-adjust leaves it out"
        else:
            cause = "its beliefs are inferred" if spec.infers_beliefs else f"its utility is {spec.utility}"
        raise InputError(f"This fit cannot have a formula for {summary_key(name)}, as {cause}.")
