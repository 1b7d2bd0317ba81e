"""Plain HTTP to an OpenAI-compatible server. A provider's client would add the environment's credentials."""

import json
from typing import Any

from seusens import __version__
from seusens.collecting.address import LOOPBACK, shown_address
from seusens.collecting.api_key import ApiKey
from seusens.collecting.responses import NoReplyError, Response
from seusens.study_file.arms import Endpoint


class Http:
    def __init__(self, endpoint: Endpoint, key: ApiKey) -> None:
        import httpx2

        self._key, self._url = key, str(endpoint.base_url)
        headers = {"User-Agent": f"seusens/{__version__}", "Content-Type": "application/json"}
        self._client = httpx2.Client(
            headers=headers | key.headers,
            timeout=endpoint.timeout,
            limits=httpx2.Limits(max_connections=None),
            follow_redirects=True,  # which leaves the key behind if they lead to another host
            # A call to this machine has no business with the environment's proxy, which would see the key.
            mounts={f"all://{host}": None for host in LOOPBACK},
        )

    def close(self) -> None:
        self._client.close()

    def send(self, body: dict[str, Any]) -> Response:
        import httpx2

        try:
            got = self._client.post(f"{self._url.rstrip('/')}/chat/completions", content=json.dumps(body))
        except (httpx2.ReadTimeout, httpx2.WriteTimeout):
            raise NoReplyError("the call timed out", transient=True) from None
        except (httpx2.RequestError, httpx2.InvalidURL) as error:
            raise NoReplyError(
                f"cannot reach {shown_address(self._url)}: {self._key.hidden_in_error(str(error))}",
                transient=isinstance(error, httpx2.TransportError),
                hopeless=True,
            ) from None
        return Response(got.status_code, got.headers, got.text)
