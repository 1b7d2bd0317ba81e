"""An OpenAI-compatible server on loopback, whose answers the tests script."""

import json
import math
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, finish_reason="stop", model="stand-in", usage=(), **message):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"content": text, **message}}
    usage = {"prompt_tokens": 9, "completion_tokens": 1, **dict(usage)}
    usage.setdefault("total_tokens", usage["prompt_tokens"] + usage["completion_tokens"])
    return 200, {"choices": [choice], "model": model, "usage": usage}


def with_logprobs(tokens, chances, **message):
    """`chances` are the top list at the token marked with a star."""
    status, body = completion("".join(tokens).replace("*", ""), **message)
    body["choices"][0]["logprobs"] = {"content": []}
    for token in tokens:
        listed = chances if "*" in token else {token: 1}
        top = [{"token": text, "logprob": math.log(p)} for text, p in listed.items()]
        entry = {"token": token.replace("*", ""), "logprob": -1, "top_logprobs": top}
        body["choices"][0]["logprobs"]["content"].append(entry)
    return status, body


def failure(status, message="no", wait_ms=1, **error):
    return status, {"error": {"message": message, **error}}, {"retry-after-ms": str(wait_ms)}


def by_the_prompt(body):
    """Reads the prompt as a model would: the largest prize at temperature 0, else the smallest."""
    prizes = re.findall(r"^(\w): .*?\$(\d+)", body["messages"][-1]["content"], re.MULTILINE)
    pick = min if body.get("temperature") else max
    return completion(pick(prizes, key=lambda found: int(found[1]))[0])


class StandIn(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = {}  # from the number of a call, counted from 0, to its response or a function
        self.otherwise = by_the_prompt
        self.bodies, self.headers, self.times = [], [], []
        self.lock, self.released = threading.Lock(), threading.Event()

    def hold(self, body):
        self.released.wait(60)
        return by_the_prompt(body)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            response = server.script.get(len(server.bodies), server.otherwise)
            server.bodies.append(body)
            server.headers.append(self.headers)
            server.times.append(time.monotonic())
        status, content, *headers = response(body) if callable(response) else response
        payload = content if isinstance(content, bytes) else json.dumps(content).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **dict(*headers)}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *arguments):
        pass
