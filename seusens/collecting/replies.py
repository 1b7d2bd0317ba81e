"""A chooser's raw reply, and how the server says that it ended."""

from dataclasses import dataclass, fields
from typing import Literal, TypedDict

Ending = Literal["finished", "cut off", "refused", "failed", "unknown"]

_FINISH_REASONS: dict[Ending, tuple[str, ...]] = {
    "finished": ("stop", "eos", "eos_token", "stop_sequence", "end_turn", "complete"),
    "cut off": (
        *("length", "model_length", "max_tokens", "model_context_window_exceeded", "repetition"),
        *("tool_calls", "function_call"),  # the model's own doing, so asking again would select answers
    ),
    "refused": (
        *("content_filter", "content_filtered", "guardrail_intervened", "refusal", "sensitive"),
        *("safety", "recitation", "prohibited_content", "blocklist", "spii"),
    ),
    "failed": ("error", "abort", "aborted", "insufficient_system_resource", "network_error"),
}


class LabelChances(TypedDict):
    """At the token where a reply gives its answer."""

    said: str | None  # the label that the token is
    labels: dict[str, float]  # each one's probability, over all its spellings
    no_label: float  # the rest, with whatever the top list leaves out
    top: list[tuple[str, float]]  # the server's tokens and log-probabilities


@dataclass
class Reply:
    text: str | None
    finish_reason: str | None = None
    refusal: str | None = None
    model: str | None = None  # as the server names it
    prompt_tokens: int | None = None
    completion_tokens: int | None = None  # with the reasoning
    reasoning_tokens: int | None = None
    cached_tokens: int | None = None  # of the prompt
    logprobs: LabelChances | None = None
    warning: str | None = None  # Inspect's

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), str):
                setattr(self, field.name, well_formed(value))

    @property
    def ending(self) -> Ending:
        if self.refusal:
            return "refused"
        # Some servers never give a reason. Their text may be incomplete, but asking again would not tell.
        return "cut off" if self.text and not self.finish_reason else ending_of(self.finish_reason)

    @property
    def settles(self) -> bool:
        """False if the trial is to be asked again, as the server did not deliver what the model did."""
        return self.ending not in ("failed", "unknown")


def ending_of(finish_reason: str | None) -> Ending:
    reason = str(finish_reason).partition(":")[0].strip().lower()  # Gemini adds the filter's name
    return next((ending for ending, reasons in _FINISH_REASONS.items() if reason in reasons), "unknown")


def well_formed(text: str) -> str:
    """Without lone surrogates, which JSON can carry but no file or table can."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
