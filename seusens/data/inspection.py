"""How a file was understood, for the user to check before a fit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from seusens import arguments
from seusens.data.choice_set import ChoiceSet, Dataset
from seusens.data.draft import to_toml
from seusens.data.inputs import open_inputs
from seusens.data.load import to_dataset
from seusens.data.missing import missing_answers
from seusens.data.probabilities import Branches
from seusens.data.understanding import understand
from seusens.display import Displayed
from seusens.errors import InputError
from seusens.phrases import counted, listing
from seusens.public import public
from seusens.settings import DataSettings, among


@dataclass(frozen=True, eq=False, repr=False)
class Inspection(Displayed):
    columns: tuple[str, ...]
    mapping: str  # TOML for `--mapping`, as far as it is settled; empty for Stan JSON
    dataset: Dataset | None = None
    error: InputError | None = None
    facts: tuple[str, ...] = ()
    first_choices: tuple[str, ...] = ()

    @property
    def problem(self) -> str | None:
        """Why there is no dataset, and the keyword that would settle it."""
        return str(self.error) if self.error else None

    def table(self) -> pd.DataFrame:
        return self.dataset.table() if self.dataset else pd.DataFrame({"column": self.columns})

    def _headline(self) -> str:
        sections = [[f"Columns: {listing(self.columns, 60)}"] if self.problem else self.facts]
        if self.first_choices:
            sections.append(["The first choices:", *self.first_choices])
        if self.mapping.strip():
            sections.append([f"The mapping{' so far' if self.problem else ''}:", self.mapping.strip()])
        return "\n\n".join("\n".join(section) for section in sections)


@public(arguments.Inspect)
def inspect(asked: arguments.Inspect) -> Inspection:
    """Read choices as `load` does, and say how. An unsettled reading is a result."""
    reading = open_inputs(**among(vars(asked), DataSettings), **asked.pick("choices", "require_answers"))
    columns = tuple(reading.table.names)
    try:
        understand(reading)
        dataset = to_dataset(reading)
    except InputError as error:
        return Inspection(columns, to_toml(reading, error.with_flags), error=error)
    first = dataset.conditions[0]
    examples = tuple(_in_words(first, trial) for trial in range(min(asked.show, len(first.menus))))
    mapping = "" if dataset.from_stan_json else to_toml(reading)
    return Inspection(columns, mapping, dataset, None, _facts(dataset), examples)


def _facts(dataset: Dataset) -> tuple[str, ...]:
    facts = [*(dataset.account.lines if dataset.account else []), *dataset.notes]
    for each in dataset.conditions[:20]:
        sizes = " to ".join(map(str, sorted({each.menu_sizes.min(), each.menu_sizes.max()})))
        facts.append(
            f"{f'Condition {each.label}: ' if dataset.by else ''}{counted(each.n_choices, 'choice')}, "
            f"{counted(len(each.problems), 'problem')}, {counted(len(each.alternatives), 'alternative')}, "
            f"menus of {sizes}; the order shown is known for {each.ordered.mean():.0%} of trials."
        )
    if len(dataset.conditions) > 20:
        facts.append(f"And {counted(len(dataset.conditions) - 20, 'more condition')}.")
    first = dataset.conditions[0]
    if first.features is not None:
        facts.append(f"{counted(len(first.feature_names), 'feature')}: {listing(first.feature_names)}.")
    if first.lotteries:
        prizes = first.lotteries.prizes
        facts.append(f"{counted(len(prizes), 'prize')}, from {prizes[0]:g} to {prizes[-1]:g}.")
    if first.features is None and not first.lotteries:
        facts.append("Nothing describes the alternatives yet. A fit needs --features or --lotteries.")
    return (*facts, missing_answers(dataset).message)


def _in_words(condition: ChoiceSet, trial: int) -> str:
    who = (
        ""
        if list(condition.subjects) == ["all"]
        else f", subject {condition.subjects[condition.subject[trial]]}"
    )
    lines = [f"  Trial {trial + 1}{who}{', in the order shown' if condition.ordered[trial] else ''}:"]
    for slot in np.flatnonzero(condition.offered[trial]):
        alternative, count = condition.menus[trial, slot], condition.counts[trial, slot]
        text = str(condition.alternatives[alternative])
        if (stated := condition.lotteries) and stated.stated[alternative]:
            row = [alternative]
            lottery = Branches(stated.prizes[stated.branches[row]], stated.p_low[row], stated.p_high[row])
            text += "" if lottery.describe(0) in text else f": {lottery.describe(0)}"
        mark = f"{count:.4g} chose" if condition.answers[trial] > 1 else "chose" if count else "not"
        mark = f"p = {count:.3g}" if condition.are_probabilities else mark
        lines.append(f"    {mark:>10}  {text}")
    return "\n".join(lines)
