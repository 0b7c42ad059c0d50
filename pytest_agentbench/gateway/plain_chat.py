"""One Chat Completions call to a gateway on this host."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit


def complete(url: str, token: str, body: Mapping[str, Any]) -> tuple[int, str]:
    """Return the reply's status and body. The gateway does the retrying and the waiting."""
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("POST", "/v1/chat/completions", json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, response.read().decode(errors="replace")
