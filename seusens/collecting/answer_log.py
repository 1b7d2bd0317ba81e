"""The append-only log of raw answers: JSON Lines, under a first line that gives the format's version."""

import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from seusens.collecting.address import shown_address
from seusens.collecting.questions import Question
from seusens.collecting.replies import Reply
from seusens.errors import InputError
from seusens.files import write_text

FORMAT = "seusens-answers"
FORMAT_VERSION = 3


@dataclass(frozen=True)
class Answer:
    fingerprint: str
    where: str  # the trial and condition, in words
    reply: Reply


@dataclass
class History:
    """What a log holds, by question id."""

    answers: dict[str, Answer] = field(default_factory=dict)
    failures: dict[str, int] = field(default_factory=dict)  # calls that brought no reply
    last_run: dict[str, Any] | None = None
    whole_bytes: int = 0  # short of the file's size only if a kill tore its last line

    def add(self, record: dict[str, Any]) -> None:
        match record["type"]:
            case "run":
                url = record["base_url"]  # format 1 has it in full
                self.last_run = {key: record[key] for key in ("chooser", "questions")}
                self.last_run["base_url"] = url and shown_address(url)
                self.last_run["arms"] = record.get("arms", {})
            case "failure":
                self.failures[record["id"]] = self.failures.get(record["id"], 0) + 1
            case "answer":
                reply = Reply(**record["reply"])
                if self.last_run and not (self.last_run["base_url"] or self.last_run["arms"]):
                    reply.finish_reason = "stop"  # format 1 has none for a Python function
                levels = [f"{name} {level}" for name, level in record["condition"].items()]
                where = ", ".join([f"trial {record['trial']}", *levels])
                if reply.settles:
                    self.answers.setdefault(record["id"], Answer(record["fingerprint"], where, reply))
                else:  # format 1 has some failures as answers
                    self.add(record | {"type": "failure"})


def read_log(path: Path) -> History:
    history = History()
    if not path.exists():
        return history
    with path.open("rb") as file:
        _version_in_header(path, file.readline())
        history.whole_bytes = file.tell()
        for number, line in enumerate(file, start=2):
            try:
                if line.strip():
                    history.add(json.loads(line))
            except (ValueError, KeyError, TypeError, AttributeError):
                if not line.endswith(b"\n"):
                    break
                raise InputError(
                    f"{path}, line {number}, is damaged. Restore it, or delete it to ask that trial again."
                ) from None
            history.whole_bytes += len(line)
    return history


def format_of(path: Path) -> int:
    """That of the log at `path`, which it keeps for life, or of a new one."""
    if not path.exists():
        return FORMAT_VERSION
    with path.open("rb") as file:
        return _version_in_header(path, file.readline())


def _version_in_header(path: Path, line: bytes) -> int:
    try:
        header = json.loads(line)
        version = int(header["format_version"]) if header["format"] == FORMAT else None
    except (ValueError, KeyError, TypeError):
        version = None
    if version is None:
        raise InputError(f"{path} is not a seusens answer log. Choose another --out.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later seusens (format {version}). Upgrade to open it.")
    return version


class AnswerLog:
    """Appends from any thread. A record reaches the operating system before its call returns."""

    def __init__(self, file: BinaryIO, history: History) -> None:
        self.history = history
        self._file, self._lock, self._synced = file, threading.Lock(), 0.0

    def start_run(self, **provenance: Any) -> None:
        self._append("run", provenance)

    def add_answer(self, question: Question, reply: Reply, seconds: float) -> None:
        asked = {
            "fingerprint": question.fingerprint,
            "problem": question.problem,
            "options": {option.label: option.alternative for option in question.options},
            "messages": question.messages,
            "request": question.request,
        }
        self._append("answer", _place(question) | {"reply": asdict(reply), "seconds": seconds} | asked)

    def add_failure(self, question: Question, error: str) -> None:
        self._append("failure", _place(question) | {"error": error})

    def _append(self, kind: str, content: dict[str, Any]) -> None:
        record = {"type": kind, "time": datetime.now(UTC).isoformat(timespec="seconds")} | content
        with self._lock:
            self._file.write(json.dumps(record).encode() + b"\n")
            self._file.flush()
            if time.monotonic() - self._synced > 1:  # against a power cut, without slowing a fast chooser
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
            self.history.add(record)


def _place(question: Question) -> dict[str, Any]:
    return {"id": question.id, "condition": question.condition, "trial": question.trial}


@contextmanager
def open_log(path: Path) -> Iterator[AnswerLog]:
    """The log at `path`, new or continued, for this process alone."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_name(f".{path.name}.lock")).acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another collection is writing to {path}. Wait for it, or stop it.") from None
    with lock:
        if not path.exists():
            write_text(path, json.dumps({"format": FORMAT, "format_version": FORMAT_VERSION}) + "\n")
        history = read_log(path)
        with path.open("a+b") as file:
            file.truncate(history.whole_bytes)
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.write(b"\n")
            yield AnswerLog(file, history)
            file.flush()
            os.fsync(file.fileno())
