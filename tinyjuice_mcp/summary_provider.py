"""A SummaryProvider for OpenAI-compatible chat endpoints, local model servers among them."""

import json
import os
import re
import time
from collections.abc import Mapping
from typing import Any

import httpx2

from tinyjuice import InputError
from tinyjuice.conversation import SummaryError, SummaryRequest

__all__ = ["OpenAICompatibleProvider"]

API_KEY_VARIABLE = "TINYJUICE_SUMMARY_API_KEY"

_MAX_RESPONSE_BYTES = 4 * 2**20
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_KEY = re.compile(r"[!-~]*")  # printable ASCII, with no space
_UNAVAILABLE = (408, 429, 502, 503, 504)


class OpenAICompatibleProvider:
    """Posts to `base_url`/chat/completions. The key is read from the variable at each call, and is optional."""

    def __init__(
        self, base_url: str, model: str, *, api_key_variable: str = API_KEY_VARIABLE, timeout: float = 120.0
    ) -> None:
        try:
            url = httpx2.URL(base_url)
        except httpx2.InvalidURL:
            url = httpx2.URL()
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError("The summary URL must be http or https, such as http://localhost:11434/v1.")
        self._url = url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions")
        self._model = model
        self._api_key_variable = api_key_variable
        self._timeout = timeout

    def complete(self, request: SummaryRequest) -> Mapping[str, Any]:
        # Some local servers ignore response_format, so the prompt gives the schema too. No token limit is sent:
        # servers disagree on its name, and a reasoning model would spend it before answering.
        instructions = (
            f"{request.instructions}\nUse at most {request.max_tokens} tokens. "
            f"Answer with one JSON object that fits this schema:\n{json.dumps(request.schema)}"
        )
        schema = {"name": "summary", "strict": True, "schema": request.schema}
        body = {
            "model": self._model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": request.text}],
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        try:
            return _answer(self._post(body))
        except httpx2.HTTPError as error:  # its text may quote the URL or a header
            raise SummaryError(f"no answer from {self._url.host} ({type(error).__name__})", "network") from None

    def _post(self, body: Mapping[str, Any]) -> bytes:
        key = os.environ.get(self._api_key_variable, "").strip()  # noqa: TID251 (a library's caller is its process)
        if not _KEY.fullmatch(key):
            raise SummaryError(f"{self._api_key_variable} holds characters that no key has", "auth")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        deadline = time.monotonic() + self._timeout
        received = bytearray()
        with (
            httpx2.Client(timeout=self._timeout, trust_env=self._url.host not in _LOOPBACK) as client,
            client.stream("POST", self._url, json=body, headers=headers) as response,
        ):
            self._check(response.status_code)
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > _MAX_RESPONSE_BYTES:
                    raise SummaryError(f"the answer is over {_MAX_RESPONSE_BYTES >> 20} MiB")
                if time.monotonic() > deadline:
                    raise SummaryError(f"{self._url.host} took over {self._timeout:g} seconds", "network")
        return bytes(received)

    def _check(self, status: int) -> None:
        """An error's body is never quoted, since servers echo the key in it."""
        said = f"{self._url.host} answered HTTP {status}"
        if status in (401, 403, 407):
            raise SummaryError(f"{said}; check {self._api_key_variable}", "auth")
        if status in _UNAVAILABLE:
            raise SummaryError(f"{said}; try again later", "network")
        if status != 200:
            raise SummaryError(f"{said}; check the URL and the model's name")


def _answer(body: bytes) -> Mapping[str, Any]:
    try:
        content = json.loads(body)["choices"][0]["message"]["content"]
        # Local models may think aloud first, or put a code fence around the object.
        if not content.lstrip().startswith("{"):
            content = content.rpartition("</think>")[2]
        answer: Mapping[str, Any] = json.loads(content[content.index("{") : content.rindex("}") + 1])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise SummaryError("the answer is not a chat completion that holds a JSON object") from None
    return answer
