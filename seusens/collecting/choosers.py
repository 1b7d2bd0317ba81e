"""Who answers: a model at an endpoint, or a Python function."""

import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from seusens.collecting.address import without_path_secrets
from seusens.collecting.api_key import ApiKey
from seusens.collecting.inspect_bridge import InspectBridge
from seusens.collecting.plain_http import Http
from seusens.collecting.questions import Question
from seusens.collecting.replies import Reply
from seusens.collecting.responses import NoReplyError, read_response
from seusens.errors import InputError
from seusens.study_file.arms import Endpoint

ChooserFunction = Callable[[Question], str | None]

_TOP_LOGPROBS = (20, 5, 0)  # OpenAI's limit, a common lower one, and none
_UNEXPLAINED_REJECTIONS = 3  # one could be a passing fault
_WORDY_REPLIES = 50  # in a row; then a long reply's log-probabilities are only a load on the server


def ask_function(function: ChooserFunction, question: Question) -> Reply:
    text = function(question)
    if not isinstance(text, str | None):
        raise InputError(
            f"The chooser returned a {type(text).__name__}. It should return text, such as an option's "
            "label, or None for no answer."
        )
    return Reply(text, "stop")


@dataclass
class _Learnt:
    """What this run has shown of the log-probabilities of one arm's model."""

    top: int = _TOP_LOGPROBS[0]
    accepted: bool = False
    rejections: int = 0
    wordy: int = 0


class EndpointChooser:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._key = endpoint, ApiKey(endpoint.api_key_env, endpoint.env)
        self._transport = (InspectBridge if endpoint.inspect else Http)(endpoint, self._key)
        self._learnt: defaultdict[tuple[str | None, str], _Learnt] = defaultdict(_Learnt)
        self._lock = threading.Lock()

    def close(self) -> None:
        self._transport.close()

    def __call__(self, question: Question) -> Reply:
        if not self._endpoint.logprobs or {"logprobs", "top_logprobs"} & question.request.keys():
            return self._ask(question, 0)
        with self._lock:
            learnt = self._learnt[question.arm, str(question.request["model"])]
        return self._ask_with_logprobs(question, learnt, learnt.top)

    def _ask_with_logprobs(self, question: Question, learnt: _Learnt, top: int) -> Reply:
        """A server that rejects them is asked again for fewer, or for none."""
        if not top:
            return self._ask(question, 0)
        try:
            reply = self._ask(question, top)
        except NoReplyError as error:
            named = "logprob" in str(error).lower().replace("_", "")
            if not named and (learnt.accepted or not error.rejected):
                raise
            fewer = _TOP_LOGPROBS[_TOP_LOGPROBS.index(top) + 1] if named else 0
            reply = self._ask_with_logprobs(question, learnt, fewer)
            with self._lock:
                learnt.rejections += 1
                if named or learnt.rejections >= _UNEXPLAINED_REJECTIONS:
                    learnt.top = min(learnt.top, fewer)
            return reply
        with self._lock:
            learnt.accepted = True
            learnt.wordy = 0 if reply.logprobs and reply.logprobs["said"] else learnt.wordy + 1
            if learnt.wordy >= _WORDY_REPLIES:
                learnt.top = 0
        return reply

    def _ask(self, question: Question, top: int) -> Reply:
        wanted = {"logprobs": True, "top_logprobs": top} if top else {}
        try:
            response = self._transport.send({"messages": question.messages} | question.request | wanted)
            return read_response(response, question, self._key)
        except NoReplyError as error:  # a 404 often quotes the path
            error.args = (without_path_secrets(str(error), self._endpoint.base_url or ""),)
            raise
