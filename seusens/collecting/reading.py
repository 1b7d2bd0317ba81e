"""From a reply to one option, or to the reason that there is none. Nothing is guessed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from seusens.collecting.questions import Option
from seusens.collecting.replies import Reply
from seusens.collecting.reply_text import without_reasoning
from seusens.collecting.sandbox import Sandbox, SandboxError
from seusens.collecting.stated_choice import stated_label
from seusens.errors import InputError
from seusens.study_file.arms import Prompt

LabelFinder = Callable[[str, Sequence[Option]], str | None]

_SECONDS_PER_REPLY = 0.1


def read_reply(
    reply: Reply, options: Sequence[Option], find: LabelFinder = stated_label, read_cut_off: bool = False
) -> Option | str:
    """The option chosen, or else "refused", "cut off", "empty" or "unclear"."""
    # Even a cut-off "A" may have been the start of "A hard choice", or of "A is worse".
    if reply.ending == "refused" or (reply.ending == "cut off" and not read_cut_off):
        return reply.ending
    text = without_reasoning(reply.text or "")
    label = find(text, options) if text else None
    unread = "cut off" if reply.ending == "cut off" else "unclear" if text else "empty"
    return next((option for option in options if option.label == label), unread)


@contextmanager
def reader_for(prompt: Prompt) -> Iterator[Callable[[Reply, Sequence[Option]], Option | str]]:
    """`read_reply` as the study sets it up."""
    read = partial(read_reply, read_cut_off=prompt.read_cut_off)
    if prompt.answer_pattern is None:
        yield read
    else:
        with Sandbox(_SECONDS_PER_REPLY) as sandbox:
            yield partial(read, find=partial(_matched_label, sandbox, prompt.answer_pattern))


def _matched_label(sandbox: Sandbox, pattern: str, text: str, options: Sequence[Option]) -> str | None:
    try:
        labels = {label.upper() for label in sandbox.call("matches", pattern, text)}
    except SandboxError as error:
        raise InputError(
            f"prompt.answer_pattern: {error}. Simplify it and run this again. Every reply is saved."
        ) from None
    return labels.pop() if len(labels) == 1 else None
