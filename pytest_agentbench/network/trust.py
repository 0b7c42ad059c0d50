"""The certificate authorities that a sandbox trusts."""

from __future__ import annotations

import os
import ssl
from pathlib import Path


def host_authorities() -> str:
    """The host's own, so that a company's proxy or mirror works inside as it does outside."""
    candidates = (os.environ.get("REQUESTS_CA_BUNDLE"), ssl.get_default_verify_paths().cafile)
    for candidate in candidates:
        if candidate and os.path.isfile(candidate):
            return Path(candidate).read_text("utf-8", "replace")
    import certifi

    return certifi.contents()
