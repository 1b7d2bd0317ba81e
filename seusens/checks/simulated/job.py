"""`seusens simulate`: choices from a chooser whose parameters are known, made in NumPy without Stan."""

from dataclasses import replace

import numpy as np
import pandas as pd

from seusens import arguments
from seusens.analysis.measures import choice_quality
from seusens.checks.simulated.chooser import adjustments_among, known_parameters
from seusens.checks.simulated.result import Simulation
from seusens.checks.simulated.target import choose_target, open_design
from seusens.data.choice_set import ChoiceSet
from seusens.data.tables import to_tables
from seusens.model.inputs import carried_options
from seusens.model.parameters import Params
from seusens.model.rule import Rule
from seusens.public import public
from seusens.results.folder import results_folder
from seusens.results.provenance import provenance
from seusens.settings import numbers_in
from seusens.summaries.checks import SimulationSummary, Truth
from seusens.summaries.common import FORMAT_VERSION, parameters_in


@public(arguments.Simulate)
def simulate(asked: arguments.Simulate) -> Simulation:
    """Answer a design as the model would. Parameters that are not given are drawn from the prior.

    `choices` are as for `seusens.prior`. Naming an adjustment in `parameters` turns it on.
    """
    folder = None if asked.out is None else results_folder(asked.out, "simulate")
    given = asked.pick("alpha", "utilities") | dict(asked.parameters or {})
    stated = {name: numbers_in(value, name) for name, value in given.items() if value is not None}
    dataset, model_options = open_design(asked.choices, asked.design, asked.options)
    if terms := adjustments_among(stated):
        model_options = replace(model_options, adjust=[*terms, *(model_options.named_adjustments or ())])
    if "loss_aversion" in stated:
        model_options = replace(model_options, loss_aversion=True)
    target = choose_target(dataset, model_options, adjusted=False)

    rng = np.random.default_rng(asked.seed)
    answered: list[ChoiceSet] = []
    truths = []
    # An adjustment that is stated is every subject's.
    models = tuple(
        replace(each, spec=replace(each.spec, adjustments_vary=each.spec.adjusts_by_covariates))
        for each in target.models
    )
    for model, truth in zip(models, known_parameters(models, stated, rng), strict=True):
        answered += model.simulate(truth, rng).conditions
        truths += [_truth(rule, model.for_condition(truth, i)) for i, rule in enumerate(model.rules)]
    pairs = zip(answered, dataset.conditions, strict=True)
    as_given = [
        replace(
            new,
            features=old.features,
            subjects=old.subjects,
            subject=_places(new.subjects, old.subjects)[new.subject],
        )
        for new, old in pairs
    ]
    tables = to_tables(replace(dataset, conditions=tuple(as_given)))
    described = target.describe()
    options = carried_options(asked.choices) | asked.options | asked.pick("design") | stated
    summary: SimulationSummary = {
        "format_version": FORMAT_VERSION,
        "command": "simulate",
        "model": described["model"],
        "design": described["design"],
        "by": list(dataset.by),
        "conditions": truths,
        "provenance": provenance(dataset.sources, options, asked.seed),
    }
    result = Simulation(tables["choices"], tables.get("features"), tables.get("lotteries"), summary)
    if folder is not None:
        result.save(folder)
    return result


def _places(labels: np.ndarray, among: np.ndarray) -> np.ndarray:
    return pd.Index(among).get_indexer(pd.Index(labels))


def _truth(rule: Rule, params: Params) -> Truth:
    truth: Truth = {
        "label": rule.choices.label,
        "n_choices": rule.choices.n_choices,
        "alpha": float(params["alpha"][0]),
        "utilities": rule.utilities(params)[0].tolist(),
        "p_best": float(choice_quality(rule, params)[0][0]),
        "eta": dict(zip(map(str, rule.choices.alternatives), rule.eta(params)[0].tolist(), strict=True)),
    }
    parameters_in(truth).update({name: x[0].tolist() for name, x in params.items()})
    return truth
