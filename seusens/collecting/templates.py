"""A study's templates, filled in."""

from collections.abc import Mapping
from typing import Any

from seusens.collecting.sandbox import Sandbox, SandboxError
from seusens.errors import InputError

SECONDS_PER_TEMPLATE = 0.01
_MOST_CHARACTERS_IN_ALL = 500_000_000


class Templates:
    """Jinja, filled in a sandbox. What is filled in is never run again."""

    def __init__(self, sandbox: Sandbox, trim_blocks: bool) -> None:
        self._sandbox, self._trim_blocks = sandbox, trim_blocks
        self._variables: dict[str, list[str]] = {}
        self._characters = 0
        self.variables_used: set[str] = set()

    def fill(self, key: str, source: str, variables: Mapping[str, Any]) -> str:
        try:
            if source not in self._variables:
                self._variables[source] = self._sandbox.call("variables_in", source)
            self.variables_used.update(self._variables[source])
            text: str = self._sandbox.call("fill", source, variables, self._trim_blocks)
        except SandboxError as error:
            raise InputError(f"The template {key}: {str(error).rstrip('.')}.") from None
        self._characters += len(text)
        if self._characters > _MOST_CHARACTERS_IN_ALL:
            raise InputError(f"The prompts come to more than {_MOST_CHARACTERS_IN_ALL:,} characters in all.")
        return text

    def fill_within(self, key: str, value: Any, variables: Mapping[str, Any]) -> Any:
        """Fill every string in nested settings."""
        if isinstance(value, dict):
            return {name: self.fill_within(f"{key}.{name}", value[name], variables) for name in value}
        if isinstance(value, list):
            return [self.fill_within(key, item, variables) for item in value]
        return self.fill(key, value, variables) if isinstance(value, str) else value
