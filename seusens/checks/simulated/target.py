"""From a design and the model's options to the one model that a check is about."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from seusens.checks.simulated.designs import RandomDesign
from seusens.checks.simulated.generators import count_problems
from seusens.data.choice_set import Dataset, Source
from seusens.errors import InputError
from seusens.model.identification import identify, saturation
from seusens.model.inputs import Choices, read_choices
from seusens.model.model import Model
from seusens.model.options import PRESETS, ModelOptions
from seusens.model.plan import plan_models
from seusens.phrases import counted
from seusens.summaries.checks import DesignSize, TargetSummary
from seusens.toml_file import read_toml

_BELIEFS = {"inferred": "inferred beliefs", "stated": "stated beliefs", "both": "inferred and stated beliefs"}


@dataclass(frozen=True, eq=False)
class Target:
    models: tuple[Model, ...]  # one for each condition that is fitted apart
    sources: tuple[Source, ...]
    notes: tuple[str, ...]

    def describe(self) -> TargetSummary:
        model, spec = self.models[0], self.models[0].spec
        conditions = [choices for each in self.models for choices in each.conditions]
        first = conditions[0]
        design: DesignSize = {
            "conditions": len(conditions),
            "subjects": len(model.subjects),
            "problems": max(map(count_problems, conditions)),
            "choices": max(choices.n_choices for choices in conditions),
            "alternatives": max(len(choices.alternatives) for choices in conditions),
            "consequences": spec.consequences,
            "features": len(first.feature_names) * spec.infers_beliefs,
        }
        kind = "adjusted" if spec.adjustments else "plain"
        title = f"The {kind} model" if spec.name == "default" else spec.name
        parts = [
            _BELIEFS[spec.beliefs],
            f"{spec.utility} utilities" + " with loss aversion" * spec.loss_aversion,
            f"α ~ {spec.alpha_prior}" + " at the intercept" * ("alpha" in spec.formulas),
            *([f"terms for {', '.join(spec.adjustments)}"] if spec.adjustments else []),
            *(["subjects partially pooled"] if spec.subjects else []),
            *(
                f"{'log α' if name == 'alpha' else name} regressed on {formula.replace('`', '')}"
                for name, formula in spec.formulas.items()
            ),
        ]
        sizes = (
            counted(n, what[:-1])
            for what, n in design.items()
            if isinstance(n, int) and n > (what in ("conditions", "subjects"))
        )
        return {
            "model": {
                "name": spec.name,
                "kind": kind,
                "beliefs": spec.beliefs,
                "adjustments": list(spec.adjustments),
                "priors": {name: str(prior) for name, (prior, _) in model.priors.items()},
                "description": f"{title}: {'; '.join(parts)}.",
            },
            "design": {**design, "description": f"{', '.join(sizes)}."},
            "notes": [*self.notes, *self._turns()],
        }

    def _turns(self) -> list[str]:
        if len(self.models) == 1:
            return []
        return [f"The {len(self.models)} conditions are fitted apart, so the simulations take them in turn."]

    def blind_spots(self) -> list[str]:
        """What no answers to this design could reveal."""
        model, spots = self.models[0], []
        if model.spec.infers_beliefs:
            spots.append(
                "No design identifies β's mean over the consequences, and inferred beliefs cannot tell a "
                "maximiser from a minimiser."
            )
        elif not (rank := identify(model)).alpha or rank.determined < rank.unknowns:
            spots.append(
                f"The menus reveal {rank.determined} of the {rank.unknowns} unknowns among α and the utility "
                f"parameters{'' if rank.alpha else ', and cannot tell α from the utilities'}."
            )
        if (room := saturation(model.rules[0])) and room.saturated:
            spots.append(
                "The design is saturated: β can produce any ranking of the alternatives, so α measures "
                "consistency with some ranking, and not agreement with SEU."
            )
        return spots


def open_design(
    choices: Choices | None,
    design: Mapping[str, Any] | None,
    keywords: dict[str, Any],
    require_answers: bool = False,
) -> tuple[Dataset, ModelOptions]:
    options, data_options = ModelOptions.split(keywords)
    given, files = _inputs(choices)
    if choices is not None and given and not files:
        if design:
            raise InputError("--design sizes a random design, so it cannot go with a table of choices.")
        return read_choices(choices, options, data_options, require_answers), options
    if len(given) > 1:
        raise InputError(f"{files[0]} is a whole design. Give it alone.")
    if used := [name for name, value in data_options.items() if value is not None]:
        raise InputError(f"--{used[0]} needs a table of choices. To change a random design, use --design.")

    keys = _suited_to(options) | (read_toml(files[0]) if files else {}) | dict(design or {})
    keys |= {"consequences": options.consequences} if options.consequences else {}
    random = RandomDesign.of(keys, str(files[0]) if files else "--design")
    sources = tuple(Source(f.name, "design", hashlib.sha256(f.read_bytes()).hexdigest()) for f in files)
    if random.beliefs == "features":
        options = replace(options, consequences=random.consequences)
    return replace(random.dataset(), sources=sources), options


def has_answers(choices: Choices | None, keywords: dict[str, Any]) -> bool:
    """Of a design that has opened without them, so that nothing else can be wrong with it."""
    given, design_files = _inputs(choices)
    if design_files or not given:
        return False
    try:
        open_design(choices, None, keywords, require_answers=True)
    except InputError:
        return False
    return True


def _inputs(choices: Choices | None) -> tuple[list[Any], list[Path]]:
    """All of them, and those that are TOML files."""
    given = list(choices) if isinstance(choices, list | tuple) else [] if choices is None else [choices]
    paths = (Path(each) for each in given if isinstance(each, str | os.PathLike))
    return given, [path for path in paths if path.suffix.lower() == ".toml"]


def _suited_to(options: ModelOptions) -> dict[str, Any]:
    """The least change to the canonical design that lets a published model run on it."""
    if options.hierarchical and not options.formula:
        return {"conditions": {"level": [-1, 0, 1]}}
    return {"beliefs": "mixed"} if options.model and PRESETS[options.model].beliefs == "both" else {}


def choose_target(dataset: Dataset, options: ModelOptions, adjusted: bool) -> Target:
    """The plain model, unless the adjusted one is asked for, or its terms are named."""
    plan, *others = plan_models(dataset, options)
    adjusted = adjusted or bool(options.named_adjustments)
    if adjusted and not plan.adjusted:
        raise InputError("There is no adjusted model under --no-adjust or a published --model.")
    notes = list(plan.notes)
    if plan.adjusted and not adjusted:
        notes.append("The fit command also runs an adjusted model. Add --adjusted to check that one.")
    if others:
        notes.append(
            "The fit command also infers beliefs from features. Leave out --lotteries to check that model."
        )
    return Target(plan.adjusted if adjusted else plan.plain, dataset.sources, tuple(notes))
