"""Say what is ready and what to do next. It installs nothing but a missing bubblewrap."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from pytest_agentbench.agents.builtin import find_agent, pytest_agentbench_agents
from pytest_agentbench.artifacts.rendering.render import find_chromium, find_libreoffice
from pytest_agentbench.core import loop
from pytest_agentbench.core.config import Cluster, Config, config_here
from pytest_agentbench.core.errors import BenchError
from pytest_agentbench.core.protocols import Backend, ModelTraits, SandboxSpec
from pytest_agentbench.core.text import printable
from pytest_agentbench.gateway.probe import probe
from pytest_agentbench.models.aliases import ALIASES
from pytest_agentbench.models.prices import price_of
from pytest_agentbench.models.spec import resolve_model
from pytest_agentbench.network import fake_ip, upstream
from pytest_agentbench.network.policy import Policy
from pytest_agentbench.network.router import NetworkRouter
from pytest_agentbench.sandbox.bubblewrap import Bubblewrap
from pytest_agentbench.sandbox.bundles import Bundler
from pytest_agentbench.sandbox.docker import Docker
from pytest_agentbench.sandbox.kubernetes.backend import Kubernetes
from pytest_agentbench.tasks.model import Task

Row = tuple[str, str, str]
_READY, _LATER, _MISSING = "ready", "on first use", "not ready"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", help="also send this model one short request")


def run(options: argparse.Namespace) -> int:
    config = config_here()
    backends: list[Backend] = []
    _show("Sandbox", _sandboxes(backends))
    ((_, network, _),) = _show("Network", _network(config))
    _show("Agents", _agents(config, backends[0] if backends else None))
    _show("Renderers (optional: they add pictures for the judge)", _renderers())
    rows = _show("Models", _models(config, options.model))
    model_failed = options.model and (options.model, _READY) not in {row[:2] for row in rows}
    if not backends:
        print("Next: make one sandbox ready.")
    elif network != _READY:
        print("Next: let agents past the proxy, as the DNS line says.")
    elif not model_failed:
        model = next((name for name, state, _ in rows if state == _READY), None)
        print(f"Next: pytest --agent={f'react --model={model}' if model else 'oracle'}")
    return 1 if not backends or network != _READY or model_failed else 0


def _show(title: str, rows: Iterator[Row]) -> list[Row]:
    print(title, flush=True)
    shown = []
    for name, state, detail in rows:
        print(printable(f"  {name:<16} {state:<13} {detail}").rstrip(), flush=True)
        shown.append((name, state, detail))
    print()
    return shown


def _tried(name: str, attempt: Callable[[], tuple[str, str]]) -> Row:
    try:
        return name, *attempt()
    except BenchError as error:
        return name, _MISSING, str(error)


def _offline() -> NetworkRouter:
    return NetworkRouter(Policy(False))


def _starts(backend: Backend) -> str:
    system = backend.prepare(None, print)
    with closing(backend.open(SandboxSpec(_offline()))) as sandbox:
        sandbox.run("true")
        enforced = sandbox.audit().enforced
    return (
        f"{system.description}; limits by {', '.join(sorted(set(filter(None, enforced.values()))))}"
    )


def _sandboxes(usable: list[Backend]) -> Iterator[Row]:
    def docker() -> tuple[str, str]:
        usable.append(docker := Docker())
        docker.images = config_here().images
        return _READY, "the default, since an engine answers"

    def image() -> tuple[str, str]:
        if not _has_system(usable[0]):
            return _LATER, "the first run builds it, in a few minutes"
        return _READY, _starts(usable[0])

    def bubblewrap() -> tuple[str, str]:
        detail = _starts(backend := Bubblewrap())
        usable.append(backend)
        return _READY, detail

    def kubernetes() -> tuple[str, str]:
        detail = _starts(backend := Kubernetes())
        usable.append(backend)
        return _READY, detail

    yield _tried("docker", docker)
    if usable:
        yield _tried("image", image)
    yield _tried("bubblewrap", bubblewrap)
    # The current cluster may be there for something else, so only a project that uses one tries it.
    if config_here().cluster != Cluster():
        yield _tried("kubernetes", kubernetes)


def _network(config: Config) -> Iterator[Row]:
    name, addresses = fake_ip.PUBLIC_NAME, loop.call(fake_ip.public_addresses())
    if not addresses:
        reach = "go to HTTPS_PROXY" if upstream.proxy_for(name, 443) else "may be out of reach"
        yield "DNS", _READY, f"{name} does not resolve here, so public names {reach}"
    elif not fake_ip.any_fake(addresses):
        yield "DNS", _READY, f"{name} resolves"
    elif any(Policy(True, config.allow_hosts).admits(name, one) for one in addresses):
        yield "DNS", _READY, f"it answers from {fake_ip.RANGE}, which allow_hosts admits"
    elif upstream.proxy_for(name, 443):
        yield "DNS", _READY, f"it answers from {fake_ip.RANGE}, so names go to HTTPS_PROXY"
    else:
        yield "DNS", _MISSING, f"agents have no internet: {fake_ip.CAUSE}. {fake_ip.FIX}"


def _has_system(backend: Backend) -> bool:
    return not isinstance(backend, Docker) or backend.has_image()


def _agents(config: Config, backend: Backend | None) -> Iterator[Row]:
    factories = pytest_agentbench_agents()
    bundler = Bundler(backend, _offline, print) if backend and _has_system(backend) else None

    def inspect(name: str) -> tuple[str, str]:
        agent = find_agent(name, factories, config, {})
        bundles = agent.bundles(Task("", config.root, ""))
        if not backend:
            return _MISSING, "it needs a sandbox"
        if getattr(agent, "image", None):
            return _LATER, f"{agent.version}, in an image of its own"
        if not bundles or (bundler and all(map(bundler.is_cached, bundles))):
            return _READY, agent.version
        return _LATER, f"{agent.version}; --agent={name} installs it for {backend.name}"

    for name in dict.fromkeys([*config.agents, *factories]):
        yield _tried(name, partial(inspect, name))


def _renderers() -> Iterator[Row]:
    def chromium() -> tuple[str, str]:
        if found := find_chromium() or _playwrights_chromium():
            return _READY, found
        return _MISSING, "for HTML and SVG. Run: playwright install chromium"

    if office := find_libreoffice():
        yield "LibreOffice", _READY, office
    else:
        yield (
            "LibreOffice",
            _MISSING,
            "for docx, pptx and charts. Install it, with soffice on PATH.",
        )
    yield _tried("Chromium", chromium)


def _playwrights_chromium() -> str | None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        path = playwright.chromium.executable_path
    return path if os.path.exists(path) else None


def _traits(traits: ModelTraits) -> Iterator[str]:
    if traits.context_window:
        yield f"context {traits.context_window:,}"
    if traits.max_output_tokens:
        yield f"output {traits.max_output_tokens:,}"
    if traits.images is not None:
        yield "pictures" if traits.images else "no pictures"
    if traits.reasoning_effort:
        yield f"reasoning {traits.reasoning_effort}"


def _models(config: Config, asked: str | None) -> Iterator[Row]:
    def inspect(label: str) -> tuple[str, str]:
        model = resolve_model(label, config)
        detail = (
            f"{model.name} at {model.base_url}, price {'known' if price_of(model) else 'unknown'}"
        )
        detail = ", ".join([detail, *_traits(model.traits)])
        if label != asked:
            return _READY, f"{detail}; not called"
        if why := probe(model):
            return _MISSING, why
        return _READY, f"{detail}; it answered"

    labels = [asked, *config.models, config.judge, *ALIASES, "openai/NAME", "anthropic/NAME"]
    for label in dict.fromkeys(filter(None, labels)):
        yield _tried(label, partial(inspect, label))
