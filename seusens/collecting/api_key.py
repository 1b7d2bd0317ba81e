"""The credential that a study may name, and its removal from whatever a server says."""

import os
import re
from collections.abc import Sequence

from seusens.errors import InputError

_SHORTEST_PIECE = 4  # as much as a masked key shows of its end
_SHORTEST_PIECE_OF_PROSE = 8  # fewer characters also occur in ordinary words, and a reply must stay whole
_SHORTEST_SECRET = 6  # shorter keys are the placeholders of local servers, such as "none"
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_MASKED = re.compile(r"(?<![\w-])[\w-]*(?:\*{3}|\.{3}|…)[\w*.-]*")


class ApiKey:
    def __init__(self, variable: str | None, others: Sequence[str] = ()) -> None:
        """`others` are further variables that a provider sees. Those named like secrets are hidden too."""
        self.value = _value_of(variable) if variable else ""
        if not (self.value.isascii() and self.value.isprintable()):
            raise InputError(f"The key in {variable} has a character that no API key has. Copy it again.")
        values = {name: _value_of(name) for name in others}
        self._secrets = [self.value, *(value for name, value in values.items() if _SECRET_NAME.search(name))]

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.value}"} if self.value else {}

    def hidden_in_error(self, text: str) -> str:
        return self._hidden(text, _SHORTEST_PIECE)

    def hidden_in_reply(self, text: str) -> str:
        text = self._hidden(
            text, min(_SHORTEST_PIECE_OF_PROSE, max(*map(len, self._secrets), _SHORTEST_SECRET))
        )
        return _MASKED.sub(lambda masked: self.hidden_in_error(masked[0]), text)

    def _hidden(self, text: str, length: int) -> str:
        """With "[key]" for every run of `length` or more characters that the key has too."""
        pieces = {re.escape(s[i : i + length]) for s in self._secrets for i in range(len(s) - length + 1)}
        if not pieces:
            return text
        kept: list[str] = []
        end = 0
        for match in re.finditer(f"(?={'|'.join(pieces)})", text, re.IGNORECASE):
            if match.start() > end or not kept:
                kept.append(text[end : match.start()])
            end = match.start() + length
        return "[key]".join([*kept, text[end:]])


def _value_of(variable: str) -> str:
    if not (value := os.environ.get(variable, "").strip()):
        raise InputError(f"The environment variable {variable} is not set. The study's endpoint needs it.")
    return value
