"""The hidden list of the files that seusens wrote in a folder, by which it tells them from the user's."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from seusens.files import write_json

SUMMARY, REPORT, MANIFEST = "summary.json", "report.html", ".seusens.json"
FORMAT_VERSION = 1

_PAGE = r"summary\.json|report\.html"
_WRITES = {
    "fit": rf"{_PAGE}|draws-\d+(-inferred)?(-adjusted)?\.(nc|npz)",
    "design": r"summary\.json|(design|lotteries|features|texts|key)\.csv",
    "simulate": r"summary\.json|(choices|lotteries|features)\.csv",
    "collect": r"(choices|choice_probabilities)\.csv",
    "text_features": r"text_features\.csv",
    "report": r"report\.html",
}


class Entry(NamedTuple):
    command: str
    sha256: str | None  # None if the file is older than the manifest


def may_write(command: str, name: str) -> bool:
    """A command that has no row in `_WRITES` writes a summary and its page."""
    return bool(re.fullmatch(_WRITES.get(command, _PAGE), name))


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> dict[str, Entry]:
    """By file name. Where the manifest is missing or damaged, what the folder's own files imply."""
    try:
        return {name: Entry(**entry) for name, entry in object_in(folder / MANIFEST)["files"].items()}
    except (KeyError, TypeError, AttributeError):
        return _implied(folder)


def write_manifest(path: Path, entries: Mapping[str, Entry]) -> None:
    files = {name: entries[name]._asdict() for name in sorted(entries)}
    write_json(path, {"format_version": FORMAT_VERSION, "files": files})


def object_in(path: Path) -> dict[str, Any]:
    """Empty unless the file holds a JSON object."""
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (OSError, ValueError, TypeError, RecursionError):
        return {}


def _implied(folder: Path) -> dict[str, Entry]:
    """Version 0.1.0 kept no manifest, so nothing shows whether these files have been changed."""
    entries = {}
    if (folder / "answers.jsonl").is_file():
        entries["choices.csv"] = Entry("collect", None)
        entries["text_features.csv"] = Entry("text_features", None)
    match summary := object_in(folder / SUMMARY):
        case {"format_version": 1, "command": str(command)}:
            listed = summary["files"] if isinstance(summary.get("files"), list) else []
            names = map(str, [SUMMARY, REPORT, *listed])
            entries |= {name: Entry(command, None) for name in names if may_write(command, name)}
    return {name: entry for name, entry in entries.items() if (folder / name).is_file()}
