"""The program that `InspectBridge` runs: numbered lines of JSON in and out. It imports nothing of seusens."""

import asyncio
import json
import logging
import math
import os
import signal
import sys
from functools import cache
from typing import Any, TextIO

# These would reuse answers, select among them, or leave a call waiting for hours.
_NOT_ONE_ANSWER = {"cache", "num_choices", "best_of", "fallback_models", "batch"}
_INSPECT_NAMES = {"max_completion_tokens": "max_tokens", "stop": "stop_seqs"}
_MOST_CONNECTIONS = 256  # seusens sets the pace


class Warnings(logging.Handler):
    """Inspect drops a setting that a model does not take, and says so once, in its log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.said: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if "logprobs" not in message and message not in self.said:  # those are asked for on the off chance
            self.said.append(message)


@cache
def model_named(name: str, base_url: str | None, key: str) -> Any:
    from inspect_ai.model import get_model

    # A provider's client will not start without a key, even for a server that needs none.
    return get_model(name, base_url=base_url, api_key=key or ("none" if base_url else None))


def config_of(settings: dict[str, Any], timeout: float) -> Any:
    from inspect_ai.model import GenerateConfig

    settings = {_INSPECT_NAMES.get(name, name): value for name, value in settings.items()}
    if isinstance(settings.get("stop_seqs"), str):
        settings["stop_seqs"] = [settings["stop_seqs"]]
    if schema := settings.get("response_format", {}).get("json_schema"):
        del settings["response_format"]
        settings["response_schema"] = {"json_schema": schema.pop("schema"), **schema}
    if refused := settings.keys() - (GenerateConfig.model_fields.keys() - _NOT_ONE_ANSWER):
        raise ValueError(f"request.{min(refused)} cannot be set. A server's own settings go in extra_body")
    ours = {"max_retries": 0, "attempt_timeout": math.ceil(timeout), "max_connections": _MOST_CONNECTIONS}
    return GenerateConfig.model_validate(settings | ours)


def as_completion(output: Any) -> dict[str, Any]:
    if output.error and output.stop_reason != "content_filter" if output.choices else True:
        return {"error": {"message": output.error or "no reply"}}
    choice, usage = output.choices[0], output.usage
    parts = choice.message.content if isinstance(choice.message.content, list) else []
    message = {"content": choice.message.text, "reasoning": any(part.type == "reasoning" for part in parts)}
    logprobs = choice.logprobs and choice.logprobs.model_dump()
    completion = {
        "model": output.model,
        "choices": [{"finish_reason": choice.stop_reason, "message": message, "logprobs": logprobs}],
    }
    if usage:
        cached = usage.input_tokens_cache_read or 0
        completion["usage"] = {
            "prompt_tokens": usage.input_tokens + cached + (usage.input_tokens_cache_write or 0),
            "completion_tokens": usage.output_tokens,
            "total_tokens": usage.total_tokens,
            "prompt_tokens_details": {"cached_tokens": cached},
            "completion_tokens_details": {"reasoning_tokens": usage.reasoning_tokens},
        }
    return completion


def as_failure(error: BaseException, transient: bool) -> dict[str, Any]:
    """With the status and body that the provider's client kept, if it got as far as a response."""
    cause: Any = error
    while cause is not None:
        status = getattr(cause, "status_code", None) or getattr(cause, "code", None)
        if isinstance(status, int) and hasattr(cause, "response"):
            body = getattr(cause, "body", None) or {"message": str(cause)}
            headers = getattr(cause.response, "headers", {})
            return {
                "status": status,
                "headers": {name.lower(): value for name, value in headers.items()},
                "body": body if isinstance(body, dict) and "error" in body else {"error": body},
            }
        cause = cause.__cause__
    message = getattr(error, "provider_message", None) or str(error) or type(error).__name__
    return {"fault": message, "transient": transient}


async def answer(provider: dict[str, Any], body: dict[str, Any]) -> dict[str, Any]:
    try:
        from inspect_ai.model import ChatMessageSystem, ChatMessageUser

        model = model_named(
            f"{provider['inspect']}/{body.pop('model')}", provider["base_url"], provider["key"]
        )
        roles = {"system": ChatMessageSystem, "user": ChatMessageUser}
        messages = [roles[message["role"]](content=message["content"]) for message in body.pop("messages")]
        output = await model.generate(messages, config=config_of(body, provider["timeout"]))
        return {"status": 200, "headers": {}, "body": as_completion(output)}
    except Exception as error:  # each provider's client has exceptions of its own
        attempt = getattr(error, "last_attempt", None)  # Inspect wraps those that it would have retried
        return as_failure(attempt.exception() if attempt else error, transient=attempt is not None)


async def serve(replies: TextIO) -> None:
    warnings = Warnings()
    logging.getLogger("inspect_ai").addHandler(warnings)

    async def reply(number: int, provider: dict[str, Any], body: dict[str, Any]) -> None:
        outcome = await answer(provider, body) | {"warnings": warnings.said}
        print(json.dumps([number, outcome], default=str), file=replies, flush=True)

    async with asyncio.TaskGroup() as calls:
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            calls.create_task(reply(*json.loads(line)))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # after Ctrl-C, the calls under way are still awaited
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)  # whatever a library prints must not pass for a reply
        asyncio.run(serve(replies))


if __name__ == "__main__":
    main()
