"""From a public function's arguments to the choices."""

from typing import Any

from seusens import arguments
from seusens.data.choice_set import Dataset
from seusens.data.inputs import Choices, FormulaColumns, HoldsChoices
from seusens.data.load import read_dataset
from seusens.errors import InputError
from seusens.model.formula import formula_columns
from seusens.model.options import ModelOptions


def read_choices(
    choices: Choices, options: ModelOptions, keywords: dict[str, Any], require_answers: bool = True
) -> Dataset:
    keywords = {name: value for name, value in keywords.items() if value is not None}
    if isinstance(choices, Dataset):
        if keywords:
            raise InputError(
                f"These choices are read already. Give {next(iter(keywords))!r} to seusens.load."
            )
        if require_answers and not choices.read_with.get("require_answers", True):
            raise InputError(
                "These choices were loaded with require_answers=False, so they cannot be fitted."
            )
        return choices
    if isinstance(choices, HoldsChoices):
        keywords = choices.inputs() | keywords
        if require_answers and not {"chosen", "count"} & set(keywords["choices"]):
            raise InputError(
                "This design has no answers yet. Get some by seusens.collect or seusens.simulate."
            )
    else:
        keywords["choices"] = choices
    columns = list(
        dict.fromkeys(name for each in options.formulas.values() for name in formula_columns(each))
    )
    formula = FormulaColumns(columns, crosses_groups=list(options.formulas) == ["alpha"]) if columns else None
    if formula and (options.pool or options.model):  # then there are no subjects to describe
        formula = None
        if not (keywords.get("by") or keywords.get("labels")):
            keywords["by"] = columns
    return read_dataset(arguments.Load(**keywords, require_answers=require_answers), formula)


def carried_options(choices: Choices | None) -> dict[str, Any]:
    """For provenance: the options that came with the choices, and so are not among the call's own."""
    if isinstance(choices, HoldsChoices):
        return {name: value for name, value in choices.inputs().items() if name != "choices"}
    return choices.read_with if isinstance(choices, Dataset) else {}
