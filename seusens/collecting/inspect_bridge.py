"""Other providers, through Inspect AI's model layer.

It runs in a process of its own, with an environment of its own. Providers' clients take keys, headers and
addresses from the environment, and so could send one arm's key to another arm's endpoint.
"""

import itertools
import json
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from seusens.collecting.address import LOOPBACK
from seusens.collecting.api_key import ApiKey
from seusens.collecting.responses import NoReplyError, Response
from seusens.errors import InputError
from seusens.study_file.arms import Endpoint

_SYSTEM_VARIABLES = re.compile(
    r"PATH|PYTHON(PATH|HOME|USERBASE)|(DY)?LD_LIBRARY_PATH|HOME|XDG_\w+|TMPDIR|TE?MP|LANG|LC_\w+"
    r"|SSL_CERT_(FILE|DIR)|(HTTPS?|ALL)_PROXY|SYSTEMROOT|USERPROFILE|USERNAME|(LOCAL)?APPDATA",
    re.IGNORECASE,
)
_ENDED = {"fault": "its process ended unexpectedly", "transient": False}


class InspectBridge:
    """Takes and gives the JSON of a chat completion, so that replies are read as any server's are."""

    def __init__(self, endpoint: Endpoint, key: ApiKey) -> None:
        if find_spec("inspect_ai") is None:
            raise InputError(
                'endpoint.inspect needs Inspect AI. Install the extra: pip install ".[inspect]".'
            )
        self._key, self._numbers, self._lock = key, itertools.count(), threading.Lock()
        self._awaited: dict[int, Future[dict[str, Any]]] | None = {}  # None once the process has ended
        self._provider = endpoint.model_dump(include={"inspect", "base_url", "timeout"}) | {"key": key.value}
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("inspect_worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment_for(endpoint),
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def close(self) -> None:
        self._process.kill()
        self._reader.join()
        self._process.communicate()

    def send(self, body: dict[str, Any]) -> Response:
        assert self._process.stdin
        future: Future[dict[str, Any]] = Future()
        with self._lock:
            if self._awaited is None:
                future.set_result(_ENDED)
            else:
                self._awaited[number := next(self._numbers)] = future
                with suppress(OSError):  # the reader then ends too, and says so
                    self._process.stdin.write(json.dumps([number, self._provider, body]).encode() + b"\n")
                    self._process.stdin.flush()
        outcome = future.result()
        if "fault" in outcome:
            message = f"Inspect: {self._key.hidden_in_error(outcome['fault'])[:500]}"
            if "environment" in message:  # it may well be set, but not for this process
                message += " Inspect sees only the variables that api_key_env and env name."
            raise NoReplyError(message, transient=outcome["transient"], hopeless=True)
        return Response(
            outcome["status"], outcome["headers"], json.dumps(outcome["body"]), outcome["warnings"]
        )

    def _read(self) -> None:
        assert self._process.stdout and self._awaited is not None
        with suppress(ValueError):  # a line torn by the process's end
            for line in self._process.stdout:
                number, outcome = json.loads(line)
                self._awaited.pop(number).set_result(outcome)
        with self._lock:
            left, self._awaited = self._awaited, None
        for future in left.values():
            future.set_result(_ENDED)


def environment_for(endpoint: Endpoint) -> dict[str, str]:
    kept = {
        name: x for name, x in os.environ.items() if _SYSTEM_VARIABLES.fullmatch(name) or name in endpoint.env
    }
    direct = [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), *(x.strip("[]") for x in LOOPBACK)]
    return kept | {"no_proxy": ",".join(filter(None, direct))}
