"""The keys that say who is asked, where and in which words. Each arm of a study can have its own."""

import re
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, JsonValue, field_validator, model_validator

from seusens.study_file.section import Section
from seusens.study_file.style import Style

DEFAULT_PROMPT = """\
Choose one of these options.

{{ menu }}

Reply with the {{ label_kind }} of your choice and nothing else."""


class Prompt(Style):
    user: str = DEFAULT_PROMPT
    system: str | None = None
    prize: str = "${{ outcome }}"
    structured: bool = False
    answer_pattern: str | None = Field(default=None, max_length=1000)
    read_cut_off: bool = False

    @field_validator("answer_pattern")
    @classmethod
    def _has_one_group(cls, pattern: str) -> str:
        try:
            groups = re.compile(pattern).groups
        except (re.error, OverflowError, RecursionError) as error:
            raise ValueError(f"not a regular expression: {error}") from None
        if groups != 1:
            raise ValueError(r"needs exactly one group, around the label, as in 'Answer: (\w+)'")
        return pattern


def _is_a_name(name: str) -> str:
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("should be the NAME of an environment variable, in capitals, and not the key")
    return name


_Variable = Annotated[str, AfterValidator(_is_a_name)]


class Endpoint(Section):
    base_url: str | None = None
    inspect: str | None = Field(None, pattern=r"^[a-z][\w-]*$")  # the name of one of Inspect AI's providers
    api_key_env: _Variable | None = None
    env: Annotated[tuple[_Variable, ...], Field(strict=False)] = ()  # others, for Inspect's provider
    logprobs: bool = True
    concurrency: int = Field(4, ge=1, le=256)
    timeout: float = Field(120, gt=0, le=1_000_000)
    retries: int = Field(6, ge=0)
    requests_per_minute: float | None = Field(None, gt=0)

    @property
    def host(self) -> str:
        return urlsplit(self.address).netloc.lower()

    @property
    def address(self) -> str:
        return self.base_url or f"inspect://{self.inspect}"

    @model_validator(mode="after")
    def _is_somewhere(self) -> Self:
        if not (self.base_url or self.inspect):
            raise ValueError("give a base_url, or one of Inspect's providers as inspect")
        if self.env and not self.inspect:
            raise ValueError("env has no effect without inspect")
        return self

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("should look like https://HOST/v1 or http://127.0.0.1:8080/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("may hold no password or query, as it is logged. Use api_key_env for a key")
        return url


class Prices(Section):
    """Of a million tokens, in any one currency."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(None, ge=0)


class Arm(Section):
    prompt: Prompt = Prompt()
    request: dict[str, JsonValue] = Field(default={})
    endpoint: Endpoint | None = None
    prices: Prices | None = None

    def over(self, shared: "Arm") -> "Arm":
        """With what it leaves out taken from `shared`. Endpoints never mix, so no key changes its address."""
        own_prompt = {key: getattr(self.prompt, key) for key in self.prompt.model_fields_set}
        return Arm(
            prompt=shared.prompt.model_copy(update=own_prompt),
            request=shared.request | self.request,
            endpoint=self.endpoint or shared.endpoint,
            prices=self.prices or shared.prices,
        )
