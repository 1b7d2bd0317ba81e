"""What an HTTP response amounts to: a reply, a filter's refusal, or a failure of the call."""

import json
import math
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from seusens.collecting.api_key import ApiKey
from seusens.collecting.logprobs import Token, label_chances
from seusens.collecting.questions import Question
from seusens.collecting.replies import Reply, ending_of, well_formed
from seusens.collecting.reply_text import without_reasoning

_FILTER_CODES = {
    *("content_filter", "responsibleaipolicyviolation"),  # Azure
    *("content_policy_violation", "refusal"),  # OpenRouter
    *("data_inspection_failed", "1301"),  # Alibaba, Z.AI
}
# Narrow, since the notice of a blocked account also speaks of policy, and is no verdict on this prompt.
_FILTER_WORDS = re.compile(
    r"(prompt|input) was flagged|blocked by content filtering|content exists risk", re.IGNORECASE
)
_NO_CREDIT_CODES = {"insufficient_quota", "billing_hard_limit_reached", "billing_not_active"}
_LONGEST_MESSAGE = 500
_FIRST_TOKENS, _MOST_TOKENS = 16, 100  # of a reply, and of the top list at each
_LEAST_LOGPROB, _ROUNDED_ZERO = -9999.0, 1e-3


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    text: str
    warnings: Sequence[str] = ()  # Inspect's


class NoReplyError(Exception):
    """A call brought no reply. If its retries bring none, the trial is asked again on the next run."""

    def __init__(
        self,
        message: str,
        *,
        transient: bool = False,
        hopeless: bool = False,
        wait: float | None = None,
        rejected: bool = False,
    ) -> None:
        super().__init__(well_formed(message))
        self.transient = transient  # worth a retry
        self.hopeless = hopeless  # if it lasts, the other calls would fail too
        self.wait = wait  # the seconds that the server asks for
        self.rejected = rejected  # a key of the request could be the cause


def read_response(response: Response, question: Question, key: ApiKey) -> Reply:
    """Nothing in the reply, or in the `NoReplyError` that is raised instead, quotes the key."""
    status, headers, text, warnings = response
    try:
        body = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        body = None
    body = _at(body, 0) or body  # Gemini puts an error in a list
    error = _at(body, "error") or _at(body, "choices", 0, "error")
    if status >= 300 or error:
        return _read_error(status, error or body or text, _retry_after(headers), key)

    choice = _at(body, "choices", 0)
    reason, native = _at(choice, "finish_reason"), _at(choice, "native_finish_reason")
    if ending_of(reason) == "finished" and ending_of(native) != "unknown":
        reason = native  # what the provider behind OpenRouter said
    content = _at(choice, "message", "content")
    if isinstance(content, list):
        content = "".join(str(_at(part, "text") or "") for part in content if _at(part, "type") == "text")
    said = (content, reason, _at(choice, "message", "refusal") or None, _at(body, "model"))
    values: list[Any] = [None if part is None else key.hidden_in_reply(str(part)) for part in said]
    reply = Reply(*values, *_token_counts(_at(body, "usage")))
    if choice is None or (reply.ending == "finished" and not isinstance(_at(choice, "message"), dict)):
        raise NoReplyError(f"not a chat completion: {_excerpt(text, key)}", transient=True)
    if not reply.settles:
        raise NoReplyError(
            f"the server did not say that the reply was complete (finish_reason: {_excerpt(reason, key)})",
            transient=reply.ending == "failed",
        )
    if not _reasoned(reply, _at(choice, "message")):
        reply.logprobs = label_chances(_tokens(_at(choice, "logprobs", "content"), key), question)
    if warnings:
        reply.warning = _excerpt(" ".join(warnings), key)
        for name in question.condition.keys() & question.request.keys() - {"model"}:
            if any(re.search(rf"\b{name}\b", warning) for warning in warnings):
                raise NoReplyError(
                    f"the condition {name} would not be what it says. Inspect: {reply.warning}", hopeless=True
                )
    return reply


def _token_counts(usage: Any) -> list[Any]:
    """Of the prompt, the completion, the reasoning, and the prompt's cached part."""
    paths = (
        *(("prompt_tokens",), ("completion_tokens",), ("total_tokens",)),
        *(("completion_tokens_details", "reasoning_tokens"), ("prompt_tokens_details", "cached_tokens")),
    )
    counts = (_at(usage, *path) for path in paths)
    read, written, total, reasoning, cached = (
        n if isinstance(n, int) and 0 <= n < 1e12 else None for n in counts
    )
    if read is not None and written is not None and total is not None and total > read + written:
        # xAI and Gemini bill reasoning as output, but count it only in the total.
        written, reasoning = total - read, reasoning or total - read - written
    return [read, written, reasoning, cached and min(cached, read or 0)]


def _reasoned(reply: Reply, message: Any) -> bool:
    """After reasoning, the answer's token is all but certain, and says nothing of other runs of it."""
    apart = _at(message, "reasoning_content") or _at(message, "reasoning")
    text = (reply.text or "").strip()
    return bool(reply.reasoning_tokens or apart or without_reasoning(text) != text)


def _tokens(content: Any, key: ApiKey) -> list[Token]:
    """The first few. A malformed list gives none, since the reply itself is still good."""

    def entry(each: Any) -> tuple[str, float]:
        logprob = -math.inf if each["logprob"] is None else float(each["logprob"])  # JSON has no -inf
        if not logprob <= _ROUNDED_ZERO:
            raise ValueError
        return well_formed(key.hidden_in_reply(str(each["token"]))), max(min(logprob, 0), _LEAST_LOGPROB)

    try:
        return [
            Token(str(each["token"]), list(map(entry, each["top_logprobs"][:_MOST_TOKENS])))
            for each in content[:_FIRST_TOKENS]
        ]
    except (TypeError, KeyError, ValueError, OverflowError):
        return []


def _read_error(status: int, error: Any, wait: float | None, key: ApiKey) -> Reply:
    message = str(_at(error, "message") or error)
    places = (("code",), ("type",), ("innererror", "code"), ("metadata", "error_type"))
    codes = {str(_at(error, *place)).lower() for place in places}
    transient = status < 300 or status in (408, 409, 429) or status >= 500
    if status < 300:  # a gateway that has already sent 200 puts the real status in the error
        status = next((code for code in (401, 402, 404, 429) if str(code) in codes), status)
    if status == 401:  # these messages quote the key in more ways than can be foreseen
        raise NoReplyError("HTTP 401: check api_key_env and its key", hopeless=True)
    if codes & _FILTER_CODES or _at(error, "metadata", "flagged_input") or _FILTER_WORDS.search(message):
        return Reply(None, "content_filter", _excerpt(message, key))
    lasting = status in (402, 404) or bool(codes & _NO_CREDIT_CODES)
    raise NoReplyError(
        f"HTTP {status}: {_excerpt(message, key)}",
        transient=transient and not lasting,
        hopeless=lasting or status == 429,
        wait=wait,
        rejected=status in (400, 403, 404, 422, 500, 501) and not codes & _NO_CREDIT_CODES,
    )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError, OverflowError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None


def _excerpt(said: object, key: ApiKey) -> str:
    return key.hidden_in_error(str(said))[:_LONGEST_MESSAGE]


def _at(content: Any, *path: str | int) -> Any:
    """The value at a path in JSON of any shape, or None."""
    for step in path:
        if isinstance(step, int):
            content = content[step] if isinstance(content, list) and step < len(content) else None
        else:
            content = content.get(step) if isinstance(content, dict) else None
    return content
