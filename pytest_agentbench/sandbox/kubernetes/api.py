"""Reaching one namespace of the cluster that kubectl would."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from pytest_agentbench.core.errors import SandboxError, describe

if TYPE_CHECKING:
    from aiohttp import ClientSession, ClientWebSocketResponse
    from httpx2 import Response
    from lightkube.config.kubeconfig import SingleConfig

Object = dict[str, Any]

LABEL = "pytest-agentbench"
GUIDE = "docs/guides/kubernetes.md"
_PAUSES = (0.2, 1, 3)
_PING_SECONDS = 60  # Keeps a quiet trial's connection open, and finds out when it is dead.


class Namespace:
    """Objects go by their kind's plural, and are plain JSON."""

    def __init__(self) -> None:
        import httpx2
        from lightkube.config.client_adapter import ConnectionParams

        try:
            config = _current_context()
            settings = ConnectionParams(timeout=httpx2.Timeout(30, connect=10)).httpx_params(config)
            self._client = httpx2.Client(**settings)
        except Exception as error:
            raise SandboxError(
                f"cannot use the kubeconfig: {describe(error)}. Set KUBECONFIG, or choose a "
                "context with kubectl config use-context."
            ) from error
        self.name = config.namespace
        self._server = config.cluster.server.rstrip("/")
        self._tls = settings["verify"]
        self._login: dict[str, str] = {}

    def get(self, kind: str, name: str) -> Object | None:
        response = self._request("GET", f"{kind}/{name}", fine=404)
        return response.json() if response.is_success else None

    def find(self, kind: str, **selectors: str) -> list[Object]:
        return list(self._request("GET", kind, params=selectors).json()["items"])

    def create(self, kind: str, body: Object) -> None:
        """Names are unique to us, so one that is taken was taken by our own earlier attempt."""
        self._request("POST", kind, fine=409, json=body)

    def patch(self, kind: str, name: str, changes: Object) -> None:
        headers = {"Content-Type": "application/merge-patch+json"}
        self._request("PATCH", f"{kind}/{name}", json=changes, headers=headers)

    def delete(self, kind: str, name: str) -> None:
        params = {"propagationPolicy": "Background"}
        self._request("DELETE", f"{kind}/{name}", fine=404, params=params)

    async def forward(self, session: ClientSession, pod: str, port: int) -> ClientWebSocketResponse:
        """With the login of the last request, which has renewed it if that was due."""
        from urllib.request import getproxies, proxy_bypass

        from aiohttp import WSServerHandshakeError

        server = urlsplit(self._server)
        try:
            return await session.ws_connect(
                f"{self._server}{self._path('pods')}/{pod}/portforward?ports={port}",
                protocols=["v4.channel.k8s.io"],
                headers=self._login,
                ssl=self._tls,
                proxy=None if proxy_bypass(server.netloc) else getproxies().get(server.scheme),
                heartbeat=_PING_SECONDS,
                max_msg_size=0,
            )
        except WSServerHandshakeError as error:
            if error.status == 403:
                raise SandboxError(self._refusal(403, "pods/portforward is forbidden")) from None
            raise

    def _path(self, rest: str) -> str:
        group = "apis/batch" if rest.startswith("jobs") else "api"
        return f"/{group}/v1/namespaces/{self.name}/{rest}"

    def _request(self, method: str, rest: str, fine: int = 200, **details: Any) -> Response:
        from httpx2 import HTTPError

        for pause in (*_PAUSES, 0):
            try:
                response = self._client.request(method, self._path(rest), **details)
            except HTTPError as error:
                problem = (
                    f"the cluster at {self._server} does not answer ({describe(error)}). "
                    "Check the kubeconfig's current context."
                )
            except Exception as error:  # From a program that the kubeconfig names.
                raise SandboxError(f"cannot log in to {self._server}: {describe(error)}") from error
            else:
                if login := response.request.headers.get("Authorization"):
                    self._login = {"Authorization": login}
                if response.is_success or response.status_code == fine:
                    return response
                problem = self._refusal(response.status_code, _message(response))
                if response.status_code < 500 and response.status_code != 429:
                    break
            time.sleep(pause)
        raise SandboxError(problem)

    def _refusal(self, status: int, message: str) -> str:
        fixes = {
            401: " Log in to the cluster again.",
            403: f" The namespace {self.name} needs the Role in {GUIDE}, bound to you.",
        }
        return f"the cluster answered {status}: {message}.{fixes.get(status, '')}"


def _message(response: Response) -> str:
    try:
        return str(response.json()["message"])
    except (ValueError, LookupError, TypeError):
        return response.text[:300]


def _current_context() -> SingleConfig:
    """By kubectl's rules: the first file to define a name wins, and a pod's account comes last."""
    import yaml
    from lightkube import KubeConfig

    names = os.environ.get("KUBECONFIG") or "~/.kube/config"
    paths = [Path(name).expanduser().absolute() for name in names.split(os.pathsep)]
    if not (paths := [path for path in paths if path.is_file()]):
        if "KUBERNETES_SERVICE_HOST" not in os.environ:
            raise FileNotFoundError(f"there is no {names}")
        config = KubeConfig.from_service_account()
    else:
        merged: Object = {"clusters": [], "contexts": [], "users": []}
        for path in reversed(paths):
            content = yaml.safe_load(path.read_bytes()) or {}
            for part in ("cluster", "context", "user"):
                for entry in content.get(f"{part}s") or ():
                    _adapt(entry[part], path.parent)
                    merged[f"{part}s"].append(entry)
            if current := content.get("current-context"):
                merged["current-context"] = current
        config = KubeConfig.from_dict(merged)
    context = config.get()
    assert context
    return context


def _adapt(entry: Object, folder: Path) -> None:
    for key in entry.keys() & {"certificate-authority", "client-certificate", "client-key"}:
        entry[key] = entry[key] and str(folder / entry[key])
    # lightkube knows only the beta, in which a program's answer is the same.
    if program := entry.get("exec"):
        program["apiVersion"] = "client.authentication.k8s.io/v1beta1"
