"""Who answers: an OpenAI-compatible endpoint, or a Python function."""

import json
from collections.abc import Callable

from seusens import __version__
from seusens.collecting.address import shown_address, without_path_secrets
from seusens.collecting.api_key import ApiKey
from seusens.collecting.questions import Question
from seusens.collecting.replies import Reply
from seusens.collecting.responses import NoReplyError, read_response
from seusens.errors import InputError
from seusens.study_file.arms import Endpoint

ChooserFunction = Callable[[Question], str | None]


def ask_function(function: ChooserFunction, question: Question) -> Reply:
    text = function(question)
    if not isinstance(text, str | None):
        raise InputError(
            f"The chooser returned a {type(text).__name__}. It should return text, such as an option's "
            "label, or None for no answer."
        )
    return Reply(text, "stop")


class EndpointChooser:
    """One plain HTTP call for a question. A provider's client would add credentials from the environment."""

    def __init__(self, endpoint: Endpoint) -> None:
        import httpx2

        self._key, self._url = ApiKey(endpoint.api_key_env), endpoint.base_url
        headers = {"User-Agent": f"seusens/{__version__}", "Content-Type": "application/json"}
        self._client = httpx2.Client(
            headers=headers | self._key.headers,
            timeout=endpoint.timeout,
            limits=httpx2.Limits(max_connections=None),
            follow_redirects=True,  # which leaves the key behind if they lead to another host
            # A call to this machine has no business with the environment's proxy, which would see the key.
            mounts={f"all://{host}": None for host in ("localhost", "127.0.0.1", "[::1]")},
        )

    def close(self) -> None:
        self._client.close()

    def __call__(self, question: Question) -> Reply:
        import httpx2

        body = json.dumps({"messages": question.messages} | question.request)
        try:
            response = self._client.post(f"{self._url.rstrip('/')}/chat/completions", content=body)
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            raise NoReplyError("the call timed out", transient=True) from None
        except (httpx2.RequestError, httpx2.InvalidURL) as error:
            cause = self._key.hidden_in_error(without_path_secrets(str(error), self._url))
            transient = isinstance(error, httpx2.TransportError)
            raise NoReplyError(
                f"cannot reach {shown_address(self._url)}: {cause}", transient=transient, hopeless=True
            ) from None
        try:
            return read_response(response.status_code, response.headers, response.text, self._key)
        except NoReplyError as error:  # a 404 often quotes the path
            error.args = (without_path_secrets(str(error), self._url),)
            raise
