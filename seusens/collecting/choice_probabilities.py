"""Each trial's choice probabilities, where its log-probabilities stand for the answers that it samples."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seusens.collecting.logprobs import shares
from seusens.collecting.questions import Option, Question
from seusens.collecting.replies import Reply

COLUMN = "choice_probability"

_AS_THE_MODEL_IS: dict[str, tuple[Any, ...]] = {
    **{"temperature": (1,), "top_p": (1,), "top_k": (0, -1), "min_p": (0,), "logit_bias": ({},)},
    **{
        "frequency_penalty": (0,),
        "presence_penalty": (0,),
        "repeat_penalty": (1,),
        "repetition_penalty": (1,),
    },
}
_DISAGREES = 3.3  # standard errors: one false alarm in a thousand
_LEAST_VARIANCE = 1  # of the count, so that a single rare answer is no alarm


class Answered(NamedTuple):
    question: Question
    reply: Reply | None
    chosen: Option | None

    @property
    def probabilities(self) -> list[float] | None:
        """Of its options, in the order shown."""
        if self.reply is None or self.chosen is None or reshaping_setting(self.question):
            return None
        found = shares(self.reply.logprobs, self.chosen.label)
        return [found[option.label] for option in self.question.options] if found else None


def reshaping_setting(question: Question) -> str | None:
    """Servers differ in whether they report log-probabilities before or after such a setting."""
    request = question.request
    return next(
        (name for name, idle in _AS_THE_MODEL_IS.items() if request.get(name, idle[0]) not in idle), None
    )


def probabilities_table(choices: pd.DataFrame, answers: Sequence[Answered]) -> pd.DataFrame | None:
    """`choices`, with probabilities for `chosen`. A trial that has none keeps its sampled answer."""
    found = [answer.probabilities for answer in answers]
    if not any(found):
        return None
    given = np.concatenate(
        [p or [np.nan] * len(a.question.options) for a, p in zip(answers, found, strict=True)]
    )
    sampled = choices["chosen"].to_numpy(float, na_value=np.nan)
    return choices.drop(columns="chosen").assign(**{COLUMN: np.where(np.isnan(given), sampled, given)})


def agreement(names: Sequence[str], answers: Sequence[Answered]) -> pd.DataFrame:
    """A row per condition that has probabilities: whether its sampled answers could have come from them."""
    by_condition = defaultdict(list)
    for answer in answers:
        by_condition[answer.question.levels].append(answer)
    rows = []
    for levels, own in by_condition.items():
        usable = [(p, a.question.options.index(a.chosen)) for a in own if a.chosen and (p := a.probabilities)]
        if usable:
            no_label = np.mean([a.reply.logprobs["no_label"] for a in own if a.reply and a.reply.logprobs])
            highest = np.array([max(p) for p, _ in usable])
            taken = sum(int(np.argmax(p)) == place for p, place in usable)
            error = np.sqrt(max(_LEAST_VARIANCE, highest @ (1 - highest)))
            agrees = bool(abs(taken - highest.sum()) < _DISAGREES * error)
            rows.append((*levels, len(usable), no_label, taken, highest.sum(), agrees))
    counts = ["with_probabilities", "no_label", "likeliest_sampled", "likeliest_expected", "agrees"]
    return pd.DataFrame(rows, columns=[*names, *counts])


def disagreements(table: pd.DataFrame) -> list[str]:
    """From the table of `agreement`."""
    notes = []
    for *levels, _, _, taken, expected, agrees in table.itertuples(index=False):
        if not agrees:
            where = f" under {', '.join(map(str, levels))}" if levels else ""
            notes.append(
                f"The likeliest label was sampled {taken:,} times{where}, where log-probabilities promise "
                f"about {expected:,.0f}. The server does not sample from what it reports, so the two give "
                "different α. Set temperature = 1, and turn off its own top_k, top_p and min_p."
            )
    return notes
