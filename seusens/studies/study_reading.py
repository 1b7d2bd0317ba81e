"""A study from its file or from a dict, with each fault in it explained."""

import difflib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import (
    ValidationError,
)

from seusens.errors import InputError
from seusens.studies.study_file import Design, Study
from seusens.toml_file import read_toml

StudySource = Study | Mapping[str, Any] | Path | str


def read_study(source: StudySource, design: Mapping[str, Any] | None = None) -> Study:
    """A study from its TOML file, or from a dict of the same shape with paths from the current folder.

    `design` has keys that replace those of [design]. Its paths start from the current folder.
    """
    if isinstance(source, Study) and not design:
        return source
    if isinstance(source, Study | Mapping):
        content, name, folder = dict(source), "The study" if source else "", Path()
    else:
        content, name, folder = read_toml(Path(source)), str(source), Path(source).parent
    if design is not None:
        own = content.get("design", {})
        own = {key: getattr(own, key) for key in own.model_fields_set} if isinstance(own, Design) else own
        files = ("choices", "lotteries", "texts", "features", "network")
        added = {
            key: Path(x).expanduser().absolute() if key in files and isinstance(x, str | os.PathLike) else x
            for key, x in design.items()
            if x is not None
        }
        content["design"] = own | added if isinstance(own, dict) else own
    return _validated(content, name, folder)


def _validated(content: dict[str, Any], name: str, folder: Path) -> Study:
    try:
        return Study.model_validate(content, context={"folder": folder})
    except ValidationError as error:
        # Values are never quoted, in case one is a key.
        faults = "; ".join(_explain(fault["type"], fault["loc"], fault["msg"]) for fault in error.errors())
        raise InputError(f"{name}: {faults}.".removeprefix(": ")) from None


def _explain(kind: str, location: tuple[int | str, ...], message: str) -> str:
    key = ".".join(map(str, location))
    if kind == "missing":
        return f"{key} is missing"
    if kind == "extra_forbidden":
        known = _keys_of(location[:-1])
        near = difflib.get_close_matches(str(location[-1]).lower(), known, n=1)
        return f"unknown key {key} ({f'did you mean {near[0]}?' if near else 'known: ' + ', '.join(known)})"
    if kind in ("model_type", "dict_type"):
        return f"{key} should be a table, headed [{key}]"
    message = message.removeprefix("Value error, ").removeprefix("Input ")
    return f"{key}: {message}" if key else message


def _keys_of(location: tuple[int | str, ...]) -> list[str]:
    section: Any = Study
    for name in location:
        annotation = section.model_fields[name].annotation
        section = getattr(annotation, "__args__", [annotation])[0]  # an optional section is `Section | None`
    return list(section.model_fields)
