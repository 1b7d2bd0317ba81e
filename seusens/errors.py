"""Errors that the command line shows as one message."""

import json
import re

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_WORD = rf"""(?:{_QUOTED}|[^\s'"])+?(?:\.\.\.)?(?=[.,;:]?(?:\s|$))"""
_QUOTED_OR_FLAG = re.compile(
    rf"(?<!\w)(?:{_QUOTED})"  # users' text, matched only to be passed over
    rf"|(?<![^\s(])--(?P<flag>[a-z]+(?:-[a-z]+)*)(?![\w-]|\.\w)(?: (?!--)(?P<word>{_WORD}))?"
)
_SWITCHES = {
    "adjusted",
    "as_designed",
    "loss_aversion",
    "pool",
    "raw_features",
    "theories",
    "thorough",
    "within",
}
_DICTS = {"map": "mapping", "design": "design", "set": "parameters"}
_PLACEHOLDERS = ("K", "N", "FILE", "DIR")


class InputError(ValueError):
    """Bad input or usage (exit 2). The message names the file, the row, the cause and the fix.

    Write it with the terminal's flags, and users' text in quotes. Python shows each flag as its keyword.
    """

    @property
    def with_flags(self) -> str:
        return super().__str__()

    def __str__(self) -> str:
        return _QUOTED_OR_FLAG.sub(_as_keyword, self.with_flags)


class EngineError(RuntimeError):
    """A Stan engine could not be set up, failed, or disagreed with the NumPy model (exit 1)."""


def _as_keyword(match: re.Match[str]) -> str:
    if not match["flag"]:
        return match[0]
    name, word = match["flag"].replace("-", "_"), match["word"] or ""
    prose = f" {word}" if word else ""
    if name in _SWITCHES or name.startswith("no_"):
        return f"{name.removeprefix('no_')}={name in _SWITCHES}{prose}"
    # A plain word after a flag is the rest of the sentence, as in "--by must name it".
    if not word or (re.fullmatch("[a-z]+", word) and not _is_a_value(name, word)):
        return f"`{_DICTS.get(name, name)}`{prose}"
    value = re.sub(_QUOTED, lambda quoted: quoted[0][1:-1], word)
    if name == "codes":
        codes = (pair.partition("=") for pair in value.split(","))
        return f"mapping={_literal({f'options.{option}.code': code for option, _, code in codes})}"
    if name in _DICTS:
        key, _, value = value.partition("=")
        return f"{_DICTS[name]}={_literal({key: value})}"
    escaped = "\\" in word and name != "by"  # by `repr`, whereas --by is quoted for a shell
    shown = word if escaped or word in _PLACEHOLDERS or word.isdigit() else _literal(value)
    return f'mapping={{"join": {shown}}}' if name == "join" else f"{name}={shown}"


def _is_a_value(name: str, word: str) -> bool:
    return name in ("by", "utility", "adjust") and word not in (
        "must",
        "needs",
        "is",
        "takes",
        "or",
        "and",
        "term",
    )


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
