"""What is wrong with the keys of a study or a design, in words."""

import difflib
from types import UnionType
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

Location = tuple[int | str, ...]


def explain_faults(error: ValidationError, model: type[BaseModel], depth: int | None = None) -> str:
    """Each fault once, naming at most `depth` parts of its key. No value is quoted, as one may be secret."""
    faults = (_explain(model, fault["type"], fault["loc"][:depth], fault["msg"]) for fault in error.errors())
    return "; ".join(dict.fromkeys(faults))


def _explain(model: type[BaseModel], kind: str, location: Location, message: str) -> str:
    key = ".".join(map(str, location))
    if kind == "missing":
        return f"{key} is missing"
    if kind == "extra_forbidden":
        known = _keys_of(model, location[:-1])
        near = difflib.get_close_matches(str(location[-1]).lower(), known, n=1)
        return f"unknown key {key} ({f'did you mean {near[0]}?' if near else 'known: ' + ', '.join(known)})"
    if kind in ("model_type", "dict_type"):
        return f"{key} should be a table, headed [{key}]"
    message = message.removeprefix("Value error, ").removeprefix("Input ")
    return f"{key}: {message}" if key else message


def _keys_of(section: Any, location: Location) -> list[str]:
    for name in location:
        if get_origin(section) is dict:  # sections that the user names
            section = get_args(section)[1]
        else:
            section = section.model_fields[name].annotation
            section = get_args(section)[0] if isinstance(section, UnionType) else section  # `Section | None`
    return list(section.model_fields)
