"""Reading a task's network_faults.yaml."""

from __future__ import annotations

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import TaskError, did_you_mean
from pytest_agentbench.tasks.layout import find_file
from pytest_agentbench.tasks.reading import read_yaml
from pytest_agentbench.tasks.validation import require_valid, without_blanks


@dataclass(frozen=True)
class NetworkFault:
    """``host``, ``ip`` and ``ports`` narrow a fault; without them it meets all but services."""

    kind: str
    duration_seconds: float
    probability: float = 1.0
    delay_ms: float = 300
    loss_percent: float = 10
    ip: str | None = None
    host: str | None = None
    ports: tuple[int, ...] = ()


@dataclass(frozen=True)
class HttpFault:
    """Is drawn for each request to a service that fits. ``path`` may have wildcards."""

    kind: str
    service: str
    method: str | None = None
    path: str = "*"
    body_contains: str = ""
    probability: float = 1.0
    max_injections: int | None = None
    delay_ms: float = 5000
    retry_after: int = 1


@dataclass(frozen=True)
class NetworkFaults:
    enabled: bool = True
    seed: int = 42
    startup: tuple[NetworkFault, ...] = ()
    periodic: tuple[NetworkFault, ...] = ()
    interval_seconds: float = 45
    http: tuple[HttpFault, ...] = ()
    first_use: tuple[NetworkFault, ...] = ()


def default_network_faults() -> NetworkFaults:
    """The paper's schedule (section 6.1), with the one address that its published tasks block."""
    blocked: dict[str, Any] = {"ip": "93.184.216.34", "ports": (80, 443)}
    return NetworkFaults(
        startup=(
            NetworkFault("dns_fail", 8),
            NetworkFault("latency_loss", 8, delay_ms=400, loss_percent=15),
            NetworkFault("block_ip", 8, **blocked),
        ),
        periodic=(
            NetworkFault("dns_fail", 6, 0.35),
            NetworkFault("latency_loss", 10, 0.45, delay_ms=300, loss_percent=10),
            NetworkFault("block_ip", 8, 0.25, **blocked),
        ),
    )


def read_network_faults(
    task_dir: Path, warnings: list[str], services: Sequence[str] = ()
) -> NetworkFaults:
    path = find_file(task_dir, "network_faults.yaml", "network_faults.yml")
    if not path:
        return default_network_faults()
    data = without_blanks(read_yaml(path, text_keys=("host", "ip", "service", "body_contains")))
    if data is None:
        warnings.append(f"{path} is empty, so there are no faults. Delete it to get the defaults.")
        data = {}
    if isinstance(data, dict):
        data = {key: without_blanks(value) for key, value in data.items()}
    warnings += require_valid(data, "network_faults", path)
    periodic = data.get("periodic_faults", {})

    def faults(key: str, entries: list[Any]) -> tuple[NetworkFault, ...]:
        return tuple(
            _fault(one, f"{path}: {key}[{n}]", warnings, services) for n, one in enumerate(entries)
        )

    repeating = faults("periodic_faults.faults", periodic.get("faults", []))
    return NetworkFaults(
        enabled=data.get("enabled", True),
        seed=int(data.get("seed", NetworkFaults.seed)),
        startup=faults("startup_faults", data.get("startup_faults", [])),
        first_use=faults("first_use_faults", data.get("first_use_faults", [])),
        periodic=repeating if periodic.get("enabled", True) else (),
        interval_seconds=periodic.get("interval_seconds", NetworkFaults.interval_seconds),
        http=tuple(
            _http_fault(one, f"{path}: http_faults[{n}]", services)
            for n, one in enumerate(data.get("http_faults", []))
        ),
    )


def _http_fault(entry: Any, where: str, services: Sequence[str]) -> HttpFault:
    _require_service(entry["service"], where, services)
    return HttpFault(
        **{one.name: entry[one.name] for one in fields(HttpFault) if one.name in entry}
    )


def _require_service(name: str, where: str, services: Sequence[str]) -> None:
    if name not in services:
        raise TaskError(
            f"{where}: task.yaml has no service {name!r}.{did_you_mean(name, services)} Add it, or "
            "correct the name."
        )


def _fault(entry: Any, where: str, warnings: list[str], services: Sequence[str]) -> NetworkFault:
    warnings += require_valid(entry, "network_fault", where)
    values = {one.name: entry[one.name] for one in fields(NetworkFault) if one.name in entry}
    if "service" in entry:
        _require_service(entry["service"], where, services)
        values["host"] = entry["service"]
    try:
        ipaddress.ip_network(values.get("ip", "0.0.0.0"), strict=False)
    except ValueError:
        raise TaskError(
            f"{where}: ip {values['ip']!r} is no address. Use `host` for a name."
        ) from None
    if any(mark in values.get("host", "") for mark in "/: "):
        raise TaskError(f"{where}: host must be a bare name, such as news.example.com.")
    return NetworkFault(**{**values, "ports": tuple(map(int, values.get("ports", ())))})
