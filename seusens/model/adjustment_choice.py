"""Which terms the adjusted model has: those asked for, or all that the design can inform."""

from dataclasses import replace

from seusens.errors import InputError
from seusens.model.identification import LEAST_OWN_SHARE, own_share
from seusens.model.model import Model
from seusens.model.options import ModelOptions
from seusens.model.parts import parts_of
from seusens.model.parts.part import Adjustment, BeliefPart
from seusens.phrases import listing

_NO_SHARE = 1e-4


def with_adjustments(model: Model, options: ModelOptions) -> Model:
    """With the terms that the design can inform."""
    known = parts_of(Adjustment)
    missing = {name: _lacking(model, part, options) for name, part in known.items()}
    terms = tuple(
        name for name in known if name in (options.named_adjustments or known) and not missing[name]
    )
    # Beside a fit with stated beliefs, the one with inferred beliefs has no use for what alters those.
    excused = terms and model.conditions[0].lotteries and model.spec.infers_beliefs
    for name in known.keys() & options.formulas.keys():
        if missing[name] and not excused:
            raise InputError(f"A formula for {name} needs {missing[name]}, which this fit does not have.")
    for name in options.named_adjustments or ():
        if name not in terms and not (excused and isinstance(known[name], BeliefPart)):
            raise InputError(f"--adjust {name} needs {missing[name]}, which this fit does not have.")
    vary = model.spec.subjects_are_independent
    return replace(model, spec=replace(model.spec, adjustments=terms, adjustments_vary=vary))


def _lacking(model: Model, part: Adjustment, options: ModelOptions) -> str | None:
    """A term that was asked for by name needs only to be identified at all."""
    least = _NO_SHARE if options.named_adjustments or part.name in options.formulas else LEAST_OWN_SHARE
    if not (missing := part.lacking(model)) and part.mimics_utility and own_share(model, part) < least:
        return "menus that can tell it from the curve of utility"
    return missing


def confounded_terms(adjusted: tuple[Model, ...]) -> dict[str, str]:
    """Of the terms that were left out although a chooser could have them."""
    found = {}
    for name, part in parts_of(Adjustment).items():
        without = [m for m in adjusted if name not in m.spec.adjustments and not part.lacking(m)]
        labels = [choices.label for model in without for choices in model.conditions]
        if labels:
            menus = "These menus" if len(without) == len(adjusted) else f"The menus of {listing(labels)}"
            found[f"{name}_confounded"] = (
                f"{menus} cannot tell {part.noun} from the curve of utility, so their fit leaves it out. A "
                "chooser who has it is given another utility and another α. Problems with a wider variety of "
                f"chances would separate them: see design --optimise {name}."
            )
    return found
