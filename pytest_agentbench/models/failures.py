"""Whose fault a failed model call is, and how long to keep trying."""

from __future__ import annotations

import email.utils
import json
import math
import random
import re
import ssl
import time
from collections.abc import Mapping
from datetime import UTC
from typing import Literal

from pytest_agentbench.core.config import seconds_from_environment
from pytest_agentbench.models.redaction import one_line, redact_error
from pytest_agentbench.models.spec import Model

PATIENCE_VARIABLE = "AGENTBENCH_MODEL_PATIENCE"
DEFAULT_PATIENCE = 40.0

# request: the caller's own mistake. passing: worth another try.
# lasting: not worth one. key: no later call can succeed either.
Kind = Literal["request", "passing", "lasting", "key"]

# Some providers report a bad key, an empty account or an unknown model as a 400.
_BAD_KEY = re.compile(
    r"api.key.(not.valid|invalid|expired)|(invalid|incorrect|pass a valid).api.key"
    r"|insufficient.balance|credit balance is too low",
    re.IGNORECASE,
)
_UNKNOWN_MODEL = re.compile(
    r"model.not.(found|exist)|(invalid|unknown|no such) model\b|not a valid model"
    r"|\bmodel \S+ (does not exist|not found)",
    re.IGNORECASE,
)
# The status that goes with the code or type of an error inside a reply.
_STATUSES = {
    "invalid_request_error": 400,
    "context_length_exceeded": 400,
    "invalid_prompt": 400,
    "invalid_image": 400,
    "request_too_large": 413,
    "authentication_error": 401,
    "billing_error": 402,
    "rate_limit_exceeded": 429,
}


class CallFailed(Exception):
    """One failed attempt. Its text is one line, free of the key.

    ``message`` and ``code`` are the endpoint's own, for an error that came inside a reply.
    """

    def __init__(self, kind: Kind, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.kind = kind
        self.retry_after = retry_after
        self.message = reason
        self.code: str | None = None


def resolve_patience(seconds: float | None = None) -> float:
    if seconds is not None:
        return seconds
    return seconds_from_environment(PATIENCE_VARIABLE, DEFAULT_PATIENCE)


def status_failure(model: Model, status: int, body: str, headers: Mapping[str, str]) -> CallFailed:
    reason = f"HTTP {status}: {one_line(error_message(body), model.api_key) or 'no message'}"
    return CallFailed(_kind(status, body), reason, retry_after(headers))


def body_failure(model: Model, error: object) -> CallFailed:
    """An error that came with status 200, in a stream's event or in place of a reply."""
    text = json.dumps(error, ensure_ascii=False)
    fields = error if isinstance(error, dict) else {}
    code = str(fields.get("code"))
    if re.fullmatch("[45][0-9][0-9]", code):
        status = int(code)
    else:
        status = _STATUSES.get(code) or _STATUSES.get(str(fields.get("type")), 500)
    reason = f"an error in the reply: {one_line(error_message(text), model.api_key)}"
    failure = CallFailed(_kind(status, text), reason)
    failure.message = redact_error(error_message(text), model.api_key)
    failure.code = code if isinstance(fields.get("code"), str) else None
    return failure


def connection_failure(model: Model, error: BaseException) -> CallFailed:
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return CallFailed(
                "lasting",
                f"its certificate is not trusted ({one_line(str(cause), model.api_key)}). "
                "Set SSL_CERT_FILE to your CA bundle",
            )
        cause = cause.__cause__ or cause.__context__
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return CallFailed("passing", f"the connection failed ({one_line(text, model.api_key)})")


def explain(model: Model, failure: object) -> str:
    return f"model {model.label} at {model.base_url} failed: {failure}"


def retry_after(headers: Mapping[str, str]) -> float | None:
    """``headers`` must ignore case. The value is in seconds, or a date."""
    text = headers.get("retry-after", "")
    try:
        seconds = float(text)
    except ValueError:
        try:
            date = email.utils.parsedate_to_datetime(text)
        except (ValueError, OverflowError):
            return None
        seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
    return max(seconds, 0.0) if math.isfinite(seconds) else None


class Retries:
    """The pauses between the attempts of one call."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._deadline: float | None = None
        self._attempts = 0

    def pause_after(self, failure: CallFailed, started: float) -> float:
        """Seconds to wait before the next attempt. Raises when there is to be none."""
        if failure.kind != "passing":
            raise failure
        now = time.monotonic()
        if self._deadline is None:
            # A long call that fails at its very end still deserves another try.
            self._deadline = max(started, now - self._patience / 4) + self._patience
        self._attempts += 1
        left = self._deadline - now
        asked = failure.retry_after or 0.0
        if asked > max(left, 0):
            raise CallFailed(
                "lasting",
                f"{failure} (it asks for a wait of {asked:.0f} s, "
                f"which takes a higher {PATIENCE_VARIABLE} than {self._patience:g})",
            )
        if left <= 0:
            raise CallFailed(
                "lasting", f"{failure} ({self._attempts} attempts in {self._patience:g} s)"
            )
        # Jitter keeps parallel trials from coming back all at once.
        backoff = self._patience / 80 * 2 ** min(self._attempts - 1, 4) * random.uniform(0.75, 1)
        return max(asked, min(backoff, left))


def _kind(status: int, body: str) -> Kind:
    # Only the start: further on, a validation error may quote the agent's own conversation.
    start = error_message(body)[:160]
    if status in (401, 402) or (status == 403 and _BAD_KEY.search(start)):
        return "key"
    if status in (400, 413, 422):
        return "lasting" if _BAD_KEY.search(start) or _UNKNOWN_MODEL.search(start) else "request"
    return "passing" if status in (408, 409, 425, 429) or status >= 500 else "lasting"


def error_message(body: str) -> str:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return body
    for name in ("error", "message"):
        if isinstance(value, dict) and value.get(name):
            value = value[name]
    return value if isinstance(value, str) else body
