"""The certificate authorities that a sandbox trusts."""

from __future__ import annotations

import functools
import os
import ssl
import threading
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import trustme

_lock = threading.Lock()


def host_authorities() -> str:
    """The host's own, so that a company's proxy or mirror works inside as it does outside."""
    candidates = (os.environ.get("REQUESTS_CA_BUNDLE"), ssl.get_default_verify_paths().cafile)
    for candidate in candidates:
        if candidate and os.path.isfile(candidate):
            return Path(candidate).read_text("utf-8", "replace")
    import certifi

    return certifi.contents()


def own_authority() -> trustme.CA:
    """Signs the recorded pages. Its key lives in this process's memory alone."""
    with _lock:
        return _new_authority()


@functools.cache
def _new_authority() -> trustme.CA:
    import trustme

    return trustme.CA(organization_name="pytest-agentbench")
