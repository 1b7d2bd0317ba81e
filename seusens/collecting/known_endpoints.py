"""Settings that well-known endpoints accept without complaint and then ignore or change."""

from collections.abc import Container, Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from seusens.collecting.questions import Question
from seusens.errors import InputError
from seusens.phrases import quoted
from seusens.study_file.arms import Endpoint

_HOSTS = {"api.anthropic.com": "Anthropic", "api.deepseek.com": "DeepSeek", "ollama.com": "Ollama"}
_ANTHROPIC_BY_INSPECT = "Anthropic through Inspect"
_OLLAMA_PORT = 11434
_PENALTIES = ("frequency_penalty", "presence_penalty")
_DEEPSEEK_EFFORTS = {"minimal": "low", "medium": "high", "xhigh": "high", "ultra": "max"}


def check_endpoints(
    endpoints: Mapping[str | None, Endpoint], questions: list[Question], answered: Container[str]
) -> list[str]:
    """Refuse a condition that would not be what its label says. Return notes on other such settings.

    A condition that already has answers gets a note too, so that its log can still be used.
    """
    begun = {question.levels for question in questions if question.id in answered}
    notes = []
    for levels, question in {each.levels: each for each in questions}.items():
        if question.arm not in endpoints or not (provider := _provider(endpoints[question.arm])):
            continue
        whose = "" if provider == _ANTHROPIC_BY_INSPECT else "'s endpoint"
        for name, fate in _unheeded(provider, question.request):
            note = f"{provider}{whose} {fate}"
            note = note if question.arm is None else f"Arm {quoted(question.arm)}: {note}"
            if name in question.condition and levels not in begun:
                raise InputError(
                    f"{note}, so the condition {name} = {question.condition[name]} would not be what it "
                    "says. Take it out of [conditions]."
                )
            notes.append(f"{note}.")
    return list(dict.fromkeys(notes))


def _provider(endpoint: Endpoint) -> str | None:
    if endpoint.inspect:
        return _ANTHROPIC_BY_INSPECT if endpoint.inspect == "anthropic" else None
    url = urlsplit(endpoint.base_url or "")
    return "Ollama" if url.port == _OLLAMA_PORT else _HOSTS.get(str(url.hostname).rstrip("."))


def _unheeded(provider: str, request: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each setting that the provider's documentation says it does not follow, and what it does instead."""
    ignored: tuple[str, ...] = ()
    when = ""
    if provider == "Anthropic":
        ignored = ("seed", *_PENALTIES, "reasoning_effort", "response_format", "logit_bias", "logprobs")
        if isinstance(temperature := request.get("temperature"), int | float) and temperature > 1:
            yield "temperature", "caps temperature at 1"
    elif provider == _ANTHROPIC_BY_INSPECT:
        ignored = ("seed", *_PENALTIES, "logit_bias")
    elif provider == "Ollama":
        ignored = ("top_k", "min_p")
    elif request.get("thinking") != {"type": "disabled"} and request["model"] != "deepseek-chat":
        ignored, when = ("temperature", *_PENALTIES), ' unless [request] has thinking = { type = "disabled" }'
        if (effort := str(request.get("reasoning_effort"))) in _DEEPSEEK_EFFORTS:
            yield "reasoning_effort", f"takes reasoning_effort {effort} for {_DEEPSEEK_EFFORTS[effort]}"
    yield from ((name, f"ignores {name}{when}") for name in ignored if name in request)
