"""From a model's label to its endpoint and key."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pytest_agentbench.core.config import FILE_NAME, Config
from pytest_agentbench.core.errors import ConfigError, did_you_mean

OPENAI_CHAT = "openai-chat"
ANTHROPIC = "anthropic"

_PROVIDERS = {
    "openai": (OPENAI_CHAT, "https://api.openai.com/v1"),
    "anthropic": (ANTHROPIC, "https://api.anthropic.com"),
}


@dataclass(frozen=True)
class Model:
    """``label`` is what the user typed, and ``name`` what the endpoint calls the model."""

    label: str
    protocol: str
    name: str
    base_url: str
    api_key: str | None = field(default=None, repr=False)


def resolve_model(label: str, config: Config, environ: Mapping[str, str] = os.environ) -> Model:
    if label in config.models:
        table = config.models[label]
        protocol = table.get("protocol", OPENAI_CHAT)
        url = _base_url(table["base_url"], protocol, f"models.{label}.base_url in {FILE_NAME}")
        key = _key(label, table["api_key_env"], environ) if "api_key_env" in table else None
        return Model(label, protocol, table.get("name", label), url, key)
    provider, _, name = label.partition("/")
    if provider not in _PROVIDERS or not name.strip():
        raise ConfigError(_unknown(label, config))
    protocol, default_url = _PROVIDERS[provider]
    variable = f"{provider.upper()}_BASE_URL"
    url = _base_url(environ.get(variable, "").strip() or default_url, protocol, variable)
    return Model(label, protocol, name, url, _key(label, f"{provider.upper()}_API_KEY", environ))


def require_gateway_support(model: Model) -> None:
    if model.protocol != OPENAI_CHAT:
        raise ConfigError(
            f"model {model.label!r} speaks the {model.protocol} protocol, which only a judge can "
            f'use. Give the agent openai/NAME, or a model with protocol = "{OPENAI_CHAT}".'
        )


def _unknown(label: str, config: Config) -> str:
    name = label.partition("/")[2]
    near = [*config.models, *(f"{provider}/{name}" for provider in _PROVIDERS if name.strip())]
    defined = f" (it has {', '.join(config.models)})" if config.models else ""
    return (
        f"unknown model {label!r}.{did_you_mean(label, near)} Use openai/NAME, anthropic/NAME "
        f"or a [models.NAME] table of {FILE_NAME}{defined}."
    )


def _key(label: str, variable: str, environ: Mapping[str, str]) -> str:
    key = environ.get(variable, "").strip()
    if not key and not variable.isidentifier():
        # Most likely the key itself, so it is not repeated.
        raise ConfigError(
            f"models.{label}.api_key_env must be the name of an environment variable, not a key."
        )
    if not key:
        raise ConfigError(f"model {label!r} needs a key. Set {variable}.")
    if not (key.isascii() and key.isprintable()):
        raise ConfigError(
            f"{variable} holds a line break or a character that is not ASCII. Copy the key again."
        )
    return key


def _base_url(url: str, protocol: str, source: str) -> str:
    """Messages never repeat the URL: a bad one may hold a secret."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or " " in url or not url.isprintable():
        raise ConfigError(f"{source} must be an http or https URL, like http://127.0.0.1:8000/v1.")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ConfigError(f"{source} must not hold a user, a password, a ? or a #. Remove it.")
    url = url.rstrip("/")
    if protocol == ANTHROPIC:
        return url.removesuffix("/v1/messages").removesuffix("/v1")
    return url.removesuffix("/chat/completions")
