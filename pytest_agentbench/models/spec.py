"""From a model's label to its endpoint and key."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from typing import Any
from urllib.parse import urlsplit

from pytest_agentbench.core.config import FILE_NAME, Config
from pytest_agentbench.core.errors import ConfigError, did_you_mean
from pytest_agentbench.core.protocols import ModelTraits
from pytest_agentbench.models.aliases import ALIASES

OPENAI_CHAT = "openai-chat"
OPENAI_RESPONSES = "openai-responses"
ANTHROPIC = "anthropic"
EMBEDDINGS = "openai-embeddings"
MAP_EMBEDDINGS = "Map the name that the agent asks for to an embeddings model, in its `models`"

_PROVIDERS = {
    "openai": (OPENAI_CHAT, "https://api.openai.com/v1"),
    "anthropic": (ANTHROPIC, "https://api.anthropic.com"),
}
_AGENTS_FIELDS = ("model", "models", "messages", "input", "stream", "tools", "background")


@dataclass(frozen=True)
class Model:
    """``label`` is what the user typed, and ``name`` what the endpoint calls the model."""

    label: str
    protocol: str
    name: str
    base_url: str
    api_key: str | None = field(default=None, repr=False)
    price: Mapping[str, float] | None = field(default=None, hash=False)
    traits: ModelTraits = field(default_factory=ModelTraits)
    extra_body: Mapping[str, Any] = field(default_factory=dict, hash=False)


def resolve_model(label: str, config: Config, environ: Mapping[str, str] = os.environ) -> Model:
    if label in ALIASES:
        return _from_table(label, _alias_table(label, config, environ), environ)
    if label in config.models:
        return _from_table(label, config.models[label], environ)
    provider, _, name = label.partition("/")
    if provider not in _PROVIDERS or not name.strip():
        raise ConfigError(_unknown(label, config))
    protocol, default_url = _PROVIDERS[provider]
    variable = f"{provider.upper()}_BASE_URL"
    url = _base_url(environ.get(variable, "").strip() or default_url, protocol, variable)
    return Model(label, protocol, name, url, _key(label, f"{provider.upper()}_API_KEY", environ))


def _from_table(label: str, table: Mapping[str, Any], environ: Mapping[str, str]) -> Model:
    if "base_url" not in table:
        raise ConfigError(
            f"[models.{label}] in {FILE_NAME} needs a base_url.{did_you_mean(label, ALIASES)} "
            f"Only {', '.join(ALIASES)} have one built in."
        )
    if not all(map(math.isfinite, table.get("price", {}).values())):
        raise ConfigError(f"models.{label}.price in {FILE_NAME} must hold numbers, not nan or inf.")
    protocol = table.get("protocol", OPENAI_CHAT)
    url = _table_url(label, table)
    key = _key(label, table["api_key_env"], environ) if "api_key_env" in table else None
    traits = ModelTraits(**{one.name: table.get(one.name) for one in fields(ModelTraits)})
    name, extra_body = table.get("name", label), _extra_body(label, table)
    return Model(label, protocol, name, url, key, table.get("price"), traits, extra_body)


def _extra_body(label: str, table: Mapping[str, Any]) -> Mapping[str, Any]:
    fields: Mapping[str, Any] = table.get("extra_body", {})
    where = f"models.{label}.extra_body in {FILE_NAME}"
    if taken := [name for name in _AGENTS_FIELDS if name in fields]:
        raise ConfigError(
            f"{where} cannot set {taken[0]}, which each call has its own of. Remove it."
        )
    try:
        json.dumps(fields, allow_nan=False)
    except (TypeError, ValueError):
        raise ConfigError(
            f"{where} holds a date, nan or inf, which JSON lacks. Quote it."
        ) from None
    return fields


def _table_url(label: str, table: Mapping[str, Any]) -> str:
    source = f"models.{label}.base_url in {FILE_NAME}"
    return _base_url(table["base_url"], table.get("protocol", OPENAI_CHAT), source)


def _alias_table(label: str, config: Config, environ: Mapping[str, str]) -> dict[str, Any]:
    """Unless the user names the key's variable, the key goes only to the host that it is for."""
    alias, own = ALIASES[label], config.models.get(label, {})
    if any(own.get(key, alias[key]) != alias[key] for key in ("name", "protocol")):
        # Another model has other traits, and another protocol other fields.
        alias = {key: alias[key] for key in ("name", "protocol", "base_url", "api_key_env")}
    table = {**alias, **own}
    if "api_key_env" in own:
        return table
    if not _same_origin(_table_url(label, table), alias["base_url"]):
        del table["api_key_env"]
        return table
    key_variable = alias["api_key_env"]
    provider = key_variable.removesuffix("_API_KEY")
    url = environ.get(f"{provider}_BASE_URL", "").strip()
    if url and provider.lower() in _PROVIDERS and not _same_origin(url, alias["base_url"]):
        raise ConfigError(
            f"model {label!r} is at {alias['base_url']}, but {provider}_BASE_URL names another "
            f"host, which {key_variable} may be for. Use {provider.lower()}/{table['name']} for "
            f"that host, or unset {provider}_BASE_URL, or set api_key_env in [models.{label}]."
        )
    return table


def for_embeddings(model: Model) -> Model:
    """The same model, at its endpoint's /embeddings."""
    return replace(model, protocol=EMBEDDINGS, traits=ModelTraits())


def key_header(protocol: str, key: str) -> dict[str, str]:
    return {"x-api-key": key} if protocol == ANTHROPIC else {"Authorization": f"Bearer {key}"}


def is_at_provider(model: Model, environ: Mapping[str, str] = os.environ) -> bool:
    """Whether it is on the host that the OPENAI_* or ANTHROPIC_* variables are meant for."""
    provider = "anthropic" if model.protocol == ANTHROPIC else "openai"
    url = environ.get(f"{provider.upper()}_BASE_URL", "").strip() or _PROVIDERS[provider][1]
    with suppress(ValueError):
        return _same_origin(model.base_url, url.lower().replace(":443/", "/", 1))
    return False


def _same_origin(url: str, known: str) -> bool:
    origin = "{}://{}/".format(*urlsplit(known)[:2])
    return f"{url.lower()}/".replace(":443/", "/", 1).startswith(origin)


def _unknown(label: str, config: Config) -> str:
    name = label.partition("/")[2]
    near = [
        *config.models,
        *ALIASES,
        *(f"{provider}/{name}" for provider in _PROVIDERS if name.strip()),
    ]
    defined = f" (it has {', '.join(config.models)})" if config.models else ""
    return (
        f"unknown model {label!r}.{did_you_mean(label, near)} Use openai/NAME, anthropic/NAME, "
        f"{', '.join(ALIASES)} or a [models.NAME] table of {FILE_NAME}{defined}."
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
    return url.removesuffix("/chat/completions").removesuffix("/responses")
