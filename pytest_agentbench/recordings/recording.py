"""Writing and reading recording.jsonl.gz."""

from __future__ import annotations

import gzip
import json
import math
import queue
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from dataclasses import asdict, dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pytest_agentbench.core.errors import BenchError, describe
from pytest_agentbench.core.protocols import ModelTraits
from pytest_agentbench.models.protocols.by_name import PROTOCOLS
from pytest_agentbench.models.protocols.json_values import present
from pytest_agentbench.models.spec import EMBEDDINGS
from pytest_agentbench.recordings.exchange import Exchange
from pytest_agentbench.recordings.packing import Packer, Unpacker
from pytest_agentbench.results.record import Tokens

FORMAT = 1
_DAMAGE = (EOFError, zlib.error, ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class RecordedCall:
    """The call took ``seconds``, and ended at ``at`` on the trial's clock.

    ``model`` is the label of the model that answered, unless that was the trial's own.
    """

    protocol: str
    request: Mapping[str, Any]
    status: int
    streamed: bool
    reply: str
    tokens: Tokens | None
    cost: float | None
    at: float
    seconds: float
    estimated: bool = False
    model: str | None = None

    @property
    def is_embedding(self) -> bool:
        return self.protocol == EMBEDDINGS

    @property
    def rejected(self) -> bool:
        return self.status >= 400


class Recorder:
    """Writes in a thread of its own. ``trouble`` is final once ``close`` has returned."""

    def __init__(
        self,
        path: Path,
        *,
        model: str,
        protocol: str,
        redact: Callable[[str], str],
        traits: ModelTraits | None = None,
        web_search: bool | None = None,
        other_models: Mapping[str, str] | None = None,
    ) -> None:
        self.trouble: str | None = None
        self._path = path
        self._redact = redact
        self._header = {
            "format": FORMAT,
            "model": redact(model),
            "protocol": protocol,
            "traits": asdict(traits or ModelTraits()),
            "web_search": web_search,
            **present(other_models=other_models or None),
        }
        self._queue: queue.SimpleQueue[tuple[Exchange, float, float | None] | Future[int] | None]
        self._queue = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._write, name="agentbench-recorder", daemon=True)
        self._thread.start()

    def add(self, exchange: Exchange, at: float, cost: float | None) -> None:
        if self.trouble is None:
            self._queue.put((exchange, at, cost))

    def so_far(self) -> Recording:
        """What has been recorded, while the trial goes on."""
        self._queue.put(written := Future[int]())
        while self._thread.is_alive() and not wait([written], 0.1).done:
            pass
        if self.trouble:
            raise BenchError(self.trouble)
        return Recording.open(self._path, written.result() if written.done() else None)

    def close(self) -> None:
        self._queue.put(None)
        self._thread.join()

    def _write(self) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with gzip.GzipFile(self._path, "wb", mtime=0) as file:
                for line in self._lines(file):
                    file.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")
        except Exception as error:
            self.trouble = f"the recording could not be written: {describe(error)}"

    def _lines(self, file: gzip.GzipFile) -> Iterator[Mapping[str, Any]]:
        yield self._header
        packer = Packer(self._redact)
        count = 0
        for item in iter(self._queue.get, None):
            if isinstance(item, Future):
                file.flush()
                item.set_result(count)
                continue
            exchange, at, cost = item
            count += 1
            yield {
                "at": at,
                "seconds": round(exchange.ended - exchange.started, 3),
                "protocol": exchange.protocol,
                "status": exchange.status,
                "streamed": exchange.streamed,
                "tokens": exchange.tokens and asdict(exchange.tokens),
                "cost": cost,
                **present(model=exchange.model),
                **({"estimated": True} if exchange.estimated else {}),
                **packer.pack(exchange.request, exchange.reply),
            }
        yield {"calls": count}


@dataclass(frozen=True)
class Recording:
    """``calls`` are in the order in which their replies ended.

    ``traits`` and ``web_search`` are what the agent was told, and is told again in a replay.
    ``other_models`` has the endpoint's name for each label that a call may have.
    """

    model: str
    protocol: str
    calls: tuple[RecordedCall, ...]
    traits: ModelTraits = field(default_factory=ModelTraits)
    web_search: bool | None = None
    other_models: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def open(cls, path: Path, calls: int | None = None) -> Recording:
        """With ``calls``, the first so many of a recording that is still being written."""
        try:
            with gzip.open(path, "rb") as file:
                lines = map(json.loads, file)
                if calls is None:
                    return _read(path, lines)
                return _read(path, chain(islice(lines, calls + 1), [{"calls": calls}]))
        except (gzip.BadGzipFile, *_DAMAGE) as error:
            raise BenchError(
                f"The recording {path} is damaged ({describe(error)}). Record the trial again."
            ) from error
        except OSError as error:
            raise BenchError(f"The recording {path} cannot be read: {error.strerror}.") from error


def _read(path: Path, lines: Iterator[Any]) -> Recording:
    header: dict[str, Any] = next(lines, {})
    if (version := header["format"]) > FORMAT:
        raise BenchError(
            f"The recording {path} has format {version}, and this release reads format {FORMAT}."
            " Upgrade pytest-agentbench."
        )
    unpacker = Unpacker()
    calls: list[RecordedCall] = []
    for line in lines:
        if "calls" not in line:
            calls.append(_call(line, *unpacker.unpack(line)))
        # Reading on to the end also makes gzip verify its checksum.
        elif line["calls"] == len(calls) and next(lines, None) is None:
            told = ModelTraits(**header.get("traits", {})), header.get("web_search")
            names = str(header["model"]), str(header["protocol"])
            return Recording(*names, tuple(calls), *told, dict(header.get("other_models", {})))
    raise ValueError("it does not end with the count of its calls")


def _call(line: Mapping[str, Any], request: Mapping[str, Any], reply: str) -> RecordedCall:
    if line["status"] not in range(200, 600):
        raise ValueError("a call has no HTTP status")
    if line["protocol"] not in PROTOCOLS:
        raise ValueError("a call has no known protocol")
    tokens = line["tokens"] and Tokens(*(int(line["tokens"][name]) for name in asdict(Tokens())))
    return RecordedCall(
        protocol=str(line["protocol"]),
        request=request,
        status=int(line["status"]),
        streamed=bool(line["streamed"]),
        reply=reply,
        tokens=tokens or None,
        cost=None if line["cost"] is None else _finite(line["cost"]),
        at=_finite(line["at"]),
        seconds=_finite(line["seconds"]),
        estimated=bool(line.get("estimated")),
        model=str(line["model"]) if "model" in line else None,
    )


def _finite(number: float) -> float:
    if not math.isfinite(number):
        raise ValueError(f"{number} is neither a time nor a cost")
    return number
