"""What an endpoint's error says, and whether the call is worth another attempt."""

from __future__ import annotations

import email.utils
import json
import math
import re
import ssl
import time
from collections.abc import Mapping
from datetime import UTC
from typing import Any, Literal

from pytest_agentbench.core.config import seconds_from_environment
from pytest_agentbench.models.redaction import one_line, redact_error
from pytest_agentbench.models.spec import Model

PATIENCE_VARIABLE = "AGENTBENCH_MODEL_PATIENCE"
DEFAULT_PATIENCE = 40.0

# request: it was turned down, by whoever's fault. passing: worth another try.
# lasting: not worth one. key: no later call can succeed either.
Kind = Literal["request", "passing", "lasting", "key"]

_OVERLONG = re.compile(
    r"context.(length|window|size|limit)|(prompt|input) is too long|prompt exceeds max"
    r"|exceed(s|ed) .{0,30}(number of tokens|token limit)|range of input length",
    re.IGNORECASE,
)
_ABOUT_MEDIA = re.compile(r"image|audio|\bvision|modal|content\.type", re.IGNORECASE)
_NOT_TAKEN = re.compile(
    r"(not|n't|only|no endpoints.*) support|unsupported|not (a |an |allowed|enabled)"
    r"|unknown variant|expected to be|at most 0|allowed values",
    re.IGNORECASE,
)
# Gemini's form of Retry-After.
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d{1,9}(?:\.\d+)?)s"')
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
    "rate_limit_error": 429,
}


class CallFailed(Exception):
    """One failed attempt. Its text is one line, free of the key.

    ``message``, ``code`` and ``param`` are the endpoint's own. ``status`` is that of its answer, or
    the one that goes with an error inside a reply.
    """

    def __init__(self, kind: Kind, reason: str, retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.kind = kind
        self.retry_after = retry_after
        self.message = reason
        self.code: str | None = None
        self.param = ""
        self.status = 0

    @property
    def is_overlong(self) -> bool:
        """Whether it says that the request does not fit the model's context."""
        return bool(_OVERLONG.search(f"{self.message[:400]} {self.code}"))

    @property
    def is_about_media(self) -> bool:
        """Whether it says that the model takes no pictures or sound. Some say so with a 500."""
        said = self.message[:400]
        return self.kind != "key" and bool(_ABOUT_MEDIA.search(said) and _NOT_TAKEN.search(said))

    @property
    def is_refusal(self) -> bool:
        """Whether the endpoint is well, and said no."""
        return 300 <= self.status < 500 and self.status not in (408, 409, 425)

    def final(self, why: str) -> CallFailed:
        """The same failure, once no further attempt is to be made."""
        failure = CallFailed("lasting", f"{self} ({why})")
        failure.status = self.status
        return failure


def resolve_patience(seconds: float | None = None) -> float:
    if seconds is not None:
        return seconds
    return seconds_from_environment(PATIENCE_VARIABLE, DEFAULT_PATIENCE)


def status_failure(model: Model, status: int, body: str, headers: Mapping[str, str]) -> CallFailed:
    failure = _failure(model, f"HTTP {status}", status, body)
    delay = _RETRY_DELAY.search(body)
    failure.retry_after = retry_after(headers) or (float(delay[1]) if delay else None)
    return failure


def body_failure(model: Model, error: object) -> CallFailed:
    """An error that came with status 200, in a stream's event or in place of a reply."""
    fields = error if isinstance(error, dict) else {}
    code = str(fields.get("code"))
    if re.fullmatch("[45][0-9][0-9]", code):
        status = int(code)
    else:
        status = _STATUSES.get(code) or _STATUSES.get(str(fields.get("type")), 500)
    return _failure(model, "an error in the reply", status, json.dumps(error, ensure_ascii=False))


def _failure(model: Model, what: str, status: int, body: str) -> CallFailed:
    error = _error_in(body)
    fields: dict[str, Any] = error if isinstance(error, dict) else {"message": error}
    said = fields.get("message")
    message = said if said and isinstance(said, str) else body
    failure = CallFailed(
        _kind(status), f"{what}: {one_line(message, model.api_key) or 'no message'}"
    )
    failure.status, failure.message = status, redact_error(message, model.api_key)
    failure.code = fields["code"] if isinstance(fields.get("code"), str) else None
    failure.param = str(fields.get("param") or "")
    return failure


def _error_in(body: str) -> object:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return body
    if isinstance(value, list) and value:  # As Gemini sends it.
        value = value[0]
    return value.get("error") or value if isinstance(value, dict) else value


def _kind(status: int) -> Kind:
    if status in (401, 402):
        return "key"
    if status in (400, 413, 415, 422):
        return "request"
    return "passing" if status in (408, 409, 425, 429) or status >= 500 else "lasting"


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
    """The seconds that Retry-After asks for. ``headers`` must ignore case."""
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
