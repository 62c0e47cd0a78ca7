"""A client for the engine's REST API, with time-outs and paging."""

import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

import httpx

from unstuck.invariants.adapter import AdapterError

TIMEOUT_SECONDS = 20
PAGE_SIZE = 100


class CamundaRefusedError(AdapterError):
    """The engine said no. That is an answer to a command, and a fault anywhere else."""


class Rest:
    """Credentials come from `CAMUNDA_USER` and `CAMUNDA_PASSWORD`, or from `CAMUNDA_TOKEN`."""

    def __init__(self, url: str) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise AdapterError("the URL must look like http://localhost:8080/engine-rest")
        if address.userinfo:
            raise AdapterError("give credentials in CAMUNDA_USER and CAMUNDA_PASSWORD, not the URL")
        user, token = os.environ.get("CAMUNDA_USER"), os.environ.get("CAMUNDA_TOKEN", "").strip()
        if not (token.isascii() and token.isprintable()):
            raise AdapterError("CAMUNDA_TOKEN holds characters that no token has")
        self._client = httpx.Client(
            base_url=address,
            auth=(user, os.environ.get("CAMUNDA_PASSWORD", "")) if user else None,
            headers={"Authorization": f"Bearer {token}"} if token else None,
            timeout=TIMEOUT_SECONDS,
        )
        # Ctrl-C cannot cut a request short here, so cleaning up comes after all that was asked.
        self._in_turn = ThreadPoolExecutor(max_workers=1)

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, params=query)

    def post(self, path: str, **body: Any) -> Any:
        return self.call("POST", path, json=body)

    def put(self, path: str, **body: Any) -> Any:
        return self.call("PUT", path, json=body)

    def delete(self, path: str, **query: Any) -> Any:
        return self.call("DELETE", path, params=query)

    def all(self, path: str, order: str, **query: Any) -> list[Any]:
        """Every page of a list. Pages need an `order` to be stable."""
        found: list[Any] = []
        query |= {"sortBy": order, "sortOrder": "asc", "maxResults": PAGE_SIZE}
        for first in count(step=PAGE_SIZE):
            found += self.get(path, firstResult=first, **query)
            if len(found) < first + PAGE_SIZE:
                break
        return found

    def call(self, method: str, path: str, **request: Any) -> Any:
        where = f"{method} {str(self._client.base_url).rstrip('/')}{path}"
        try:
            reply = self._in_turn.submit(self._client.request, method, path, **request).result()
        except httpx.HTTPError as error:
            raise AdapterError(f"{where}: {error or type(error).__name__}") from None
        if reply.status_code in (401, 403):
            raise AdapterError(
                f"{where}: {reply.status_code} {reply.reason_phrase}. "
                "Check CAMUNDA_USER and CAMUNDA_PASSWORD, or CAMUNDA_TOKEN."
            )
        if reply.status_code == httpx.codes.NO_CONTENT:
            return None
        try:
            answer = reply.json()
            problem = None if reply.is_success else answer["message"] or answer["type"]
        except (ValueError, KeyError, TypeError):
            raise AdapterError(
                f"{where}: {reply.status_code}, and no answer of the engine's. "
                "Its REST API's URL usually ends in /engine-rest."
            ) from None
        if problem is not None:
            raise CamundaRefusedError(problem)
        return answer

    def close(self) -> None:
        self._in_turn.shutdown()
        self._client.close()
