"""A study's trials, arms and conditions, turned into its questions."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from typing import Any

from seusens.collecting.labels import label_turns, labels_for
from seusens.collecting.questions import Option, Question, digest
from seusens.collecting.sandbox import Sandbox
from seusens.collecting.templates import SECONDS_PER_TEMPLATE, Templates
from seusens.collecting.wording import describe_menu
from seusens.errors import InputError
from seusens.phrases import quoted
from seusens.study_file.arms import Arm
from seusens.study_file.design_tables import DesignTables, Trial
from seusens.study_file.keys import ARM, Study
from seusens.study_file.section import Level
from seusens.study_file.style import STYLES, Style

REQUEST_SETTINGS = (
    *("model", "temperature", "top_p", "top_k", "min_p", "seed", "max_tokens", "max_completion_tokens"),
    *("frequency_penalty", "presence_penalty", "reasoning_effort", "verbosity"),
)
"""A condition with one of these names is sent with the request."""

_MOST_QUESTIONS = 1_000_000


def write_questions(
    study: Study, design: DesignTables, *, for_endpoint: bool, trim_blocks: bool = False
) -> list[Question]:
    """Every trial under the first condition, then under the second, and so on."""
    if math.prod(map(len, study.factors.values())) * len(design.trials) > _MOST_QUESTIONS:
        raise InputError(
            f"The trials and conditions make more than {_MOST_QUESTIONS:,} questions. Use fewer."
        )
    for name in study.style_conditions:
        if any(name in trial.style for trial in design.trials):
            raise InputError(f"{name} is both in [conditions] and a column of the design. Keep one.")
    questions, arms, turns = [], study.whole_arms, label_turns(design.trials)
    with Sandbox(SECONDS_PER_TEMPLATE) as sandbox:
        templates = Templates(sandbox, trim_blocks)
        for arm, conditions in groupby(
            study.crossed_conditions(), lambda c: str(c[ARM]) if study.arms else None
        ):
            templates.variables_used.clear()
            own: list[Question] = []
            for condition in conditions:
                writer = _Writer(arm, arms[arm], condition, study.style_conditions, design, templates)
                own += map(writer.question, design.trials, turns)
            if for_endpoint and (fault := next(_faults(study, own, templates.variables_used), None)):
                raise InputError(fault if arm is None else f"Arm {quoted(arm)}: {fault}")
            questions += own
    return questions


class _Writer:
    """Of the questions under one condition."""

    def __init__(
        self,
        name: str | None,
        arm: Arm,
        condition: dict[str, Level],
        style_conditions: list[str],
        design: DesignTables,
        templates: Templates,
    ) -> None:
        self._name, self._arm, self._condition = name, arm, condition
        self._design, self._templates = design, templates
        keys = {
            key: condition[key] if key in style_conditions else getattr(arm.prompt, key) for key in STYLES
        }
        self._style: Callable[..., Style] = cache(lambda **own: Style.model_validate(keys | own))
        self._prize = cache(
            lambda amount: templates.fill("prompt.prize", arm.prompt.prize, condition | {"outcome": amount})
        )
        self._describe = cache(lambda menu, style: describe_menu(menu, style, self._prize))

    def question(self, trial: Trial, turn: int) -> Question:
        prompt, condition, style = self._arm.prompt, self._condition, self._style(**trial.style)
        options = self._options(trial, style, turn)
        labels = [option.label for option in options]
        variables = condition | {
            "options": [vars(option) for option in options],
            "labels": labels,
            "label_kind": "number" if labels[0].isdigit() else "letter",
            "menu": "\n".join(f"{option.label}: {option.text}" for option in options),
            "problem": trial.problem,
            "trial": trial.columns,
        }
        messages = [
            {"role": role, "content": self._templates.fill(f"prompt.{role}", source, variables).strip()}
            for role, source in (("system", prompt.system), ("user", prompt.user))
            if source is not None
        ]
        request: dict[str, Any] = {name: x for name, x in condition.items() if name in REQUEST_SETTINGS}
        request |= self._templates.fill_within("request", self._arm.request, variables)
        if prompt.structured:
            request["response_format"] = _only_a_label(labels)
        if "seed" in request:
            # One seed for all would give repeats the same answer, and pass them off as independent.
            request["seed"] = int(digest([request["seed"], condition, trial.name]), 16) % 2**31
        return Question(condition, trial.name, trial.problem, options, messages, request, style, self._name)

    def _options(self, trial: Trial, style: Style, turn: int) -> tuple[Option, ...]:
        lotteries, texts = self._design.lotteries, self._design.texts
        menu = frozenset(lotteries[name] for name in trial.alternatives if name not in texts)
        words = self._describe(menu, style)
        return tuple(
            Option(
                label, name, texts[name] if name in texts else words[lotteries[name]], lotteries.get(name, ())
            )
            for label, name in zip(labels_for(trial, style, turn), trial.alternatives, strict=True)
        )


def _only_a_label(labels: list[str]) -> dict[str, Any]:
    """Structured output that allows {"choice": LABEL} and nothing else."""
    schema = {
        "type": "object",
        "properties": {"choice": {"type": "string", "enum": labels}},
        "required": ["choice"],
        "additionalProperties": False,
    }
    return {"type": "json_schema", "json_schema": {"name": "choice", "strict": True, "schema": schema}}


def _faults(study: Study, questions: list[Question], variables_used: set[str]) -> Iterator[str]:
    """Catch, before any call is paid for, an arm that could not measure what it means to."""
    if "model" not in questions[0].request:
        yield 'The study names no model. Add model = "NAME" to [request] or [conditions].'
    if not variables_used & {"menu", "options"}:
        yield "The prompt does not show the options. Put {{ menu }} in prompt.user."
    for name, levels in study.conditions.items():
        if name in study.style_conditions:
            prompts = {digest([q.messages for q in questions if q.condition[name] == x]) for x in levels}
            if len(prompts) < len(levels) and (name == "labels" or name not in variables_used):
                yield (
                    f"Two levels of the condition {name!r} would give the same prompts. It changes only "
                    "what {{ menu }} and {{ options }} show, and leaves your own texts as they are."
                )
        elif name in STYLES and name not in variables_used:
            yield f"Each level of the condition {name!r} should be one of {', '.join(STYLES[name])}."
        elif name not in REQUEST_SETTINGS and name not in variables_used:
            yield (
                f"The condition {name!r} would change nothing: no template has {{{{ {name} }}}}, "
                f"and it is not a setting of the request ({', '.join(REQUEST_SETTINGS)})."
            )
