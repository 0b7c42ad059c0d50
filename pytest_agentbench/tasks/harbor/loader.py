"""Reading a Harbor task's folder into a Task."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

from pytest_agentbench.core.containers import (
    MAIN,
    Access,
    Artifact,
    Build,
    Container,
    Healthcheck,
    Step,
    Verifier,
)
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.core.protocols import McpServer
from pytest_agentbench.tasks.discovery import file_of
from pytest_agentbench.tasks.harbor.compose import Compose
from pytest_agentbench.tasks.harbor.settings import (
    EnvironmentTable,
    HealthTable,
    McpTable,
    NetworkKeys,
    StepTable,
    keywords_in,
    megabytes,
    read_settings,
)
from pytest_agentbench.tasks.harbor.uploads import inside
from pytest_agentbench.tasks.layout import find_file, find_folder, inner_path
from pytest_agentbench.tasks.model import Service, Task
from pytest_agentbench.tasks.network_faults import read_network_faults
from pytest_agentbench.tasks.reading import read_text
from pytest_agentbench.tasks.tool_faults import read_tool_faults
from pytest_agentbench.tasks.variables import HostVariables

# Harbor sets no limit that a task does not state.
_UNLIMITED = Limits(
    seconds=86_400, cpus=1024, memory_mb=1 << 22, storage_mb=1 << 24, processes=30_000
)
_COMPOSE = "docker-compose.yaml"
_CANARY = re.compile(r"\s*(<!--.*canary.*-->|#.*canary.*)\s*", re.IGNORECASE)
_ADDRESS = re.compile(r".*[:/].*|[\d.]+")


def load_harbor_task(path: Path) -> Task:
    return _Loader(path).task()


class _Loader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = file_of(path)
        self._warnings: list[str] = []
        self._unsupported: list[str] = []
        self._variables = HostVariables()
        self._settings = read_settings(self._file, self._warnings)
        self._is_cut_off = False

    def task(self) -> Task:
        path, settings, warnings = self._path, self._settings, self._warnings
        *sidecars, (_, main) = self._containers().items()
        tables = settings.steps or [StepTable("", verifier=settings.verifier)]
        if len({one.name.lower() for one in tables}) < len(tables):
            raise TaskError(f"{self._file}: two steps have the same name. Rename one.")
        steps = tuple(self._step(one, main, one is tables[0]) for one in tables)
        names = [name for name, _ in sidecars]
        self._warn_of_unknown_services(steps, names)
        if (path / "trajectory.json").exists():
            self._unsupported.append("the earlier conversation in trajectory.json")
        difficulty, category = map(settings.metadata.get, ("difficulty", "category"))
        return Task(
            name=path.name,
            path=path,
            instruction=steps[0].instruction,
            limits=replace(main.limits, seconds=sum(step.seconds for step in steps)),
            allow_internet=all(step.access.hosts is None for step in steps),
            tags=keywords_in(settings.metadata, settings.task),
            difficulty=difficulty if isinstance(difficulty, str) else None,
            domain=category if isinstance(category, str) else None,
            solution_dir=find_folder(path, "solution"),
            network_faults=read_network_faults(path, warnings, names),
            tool_faults=read_tool_faults(path, warnings),
            preamble="",
            services=tuple(Service(name.lower(), "", 0, container=one) for name, one in sidecars),
            container=main,
            steps=steps,
            scores_last_step=settings.multi_step_reward_strategy == "final",
            mcp={one.name: self._mcp(one) for one in settings.environment.mcp_servers},
            skills_dir=settings.environment.skills_dir,
            solution_env=settings.solution.env,
            host_variables=self._variables,
            unsupported=tuple(dict.fromkeys(self._unsupported)),
            warnings=tuple(dict.fromkeys(warnings)),
        )

    def _containers(self) -> dict[str, Container]:
        table, folder = self._settings.environment, self._path / "environment"
        main = self._container(table, "environment", self._image(table, folder))
        containers = {MAIN: main}
        if (folder / _COMPOSE).is_file():
            compose = Compose(folder / _COMPOSE, self._path, main, self._variables)
            self._unsupported += compose.unsupported()
            self._is_cut_off = compose.is_cut_off()
            containers = compose.containers(_UNLIMITED, table.build_timeout_sec)
        elif folder.is_dir() and not (folder / "Dockerfile").is_file():
            containers[MAIN] = replace(main, files=((".", inside(self._path, folder)),))
        if not containers[MAIN].image and not self._unsupported:
            raise TaskError(
                f"{folder / 'Dockerfile'} is missing. Add it, or name a docker_image in "
                f"{self._file.name}."
            )
        return containers

    def _image(self, table: EnvironmentTable | None, folder: Path) -> str | Build:
        """Empty if neither names one."""
        if table and table.docker_image:
            return table.docker_image
        if not (file := folder / "Dockerfile").is_file():
            return ""
        seconds = (table or self._settings.environment).build_timeout_sec
        return Build(folder, inside(self._path, file), seconds=seconds)

    def _container(self, table: EnvironmentTable, key: str, image: str | Build) -> Container:
        wanted = {"gpus": table.gpus, "tpu": table.tpu, "os": table.os.lower() != "linux"}
        self._unsupported += [f"{key}.{name}" for name, is_so in wanted.items() if is_so]

        def size(name: str) -> int:
            older = getattr(table, name)
            older = isinstance(older, str) and megabytes(older, f"{self._file}: {key}.{name}")
            return int(getattr(table, f"{name}_mb") or older or getattr(_UNLIMITED, f"{name}_mb"))

        limits = replace(_UNLIMITED, memory_mb=size("memory"), storage_mb=size("storage"))
        return Container(
            image,
            replace(limits, cpus=table.cpus or limits.cpus),
            workdir=table.workdir,
            env=self._variables.in_table(table.env),
            access=self._access(table, key, Access(None if table.allow_internet else ())),
        )

    def _access(self, table: NetworkKeys, key: str, otherwise: Access) -> Access:
        hosts = tuple(one.strip().lower().rstrip(".") for one in table.allowed_hosts or ())
        if hosts and table.network_mode != "allowlist":
            raise TaskError(
                f'{self._file}: {key}.allowed_hosts needs network_mode = "allowlist". Add that.'
            )
        if any(map(_ADDRESS.fullmatch, hosts)):
            self._unsupported.append(f"an address in {key}.allowed_hosts")
        if self._is_cut_off or not table.network_mode:
            return otherwise
        return Access(None if table.network_mode == "public" else hosts)

    def _step(self, table: StepTable, main: Container, is_first: bool) -> Step:
        settings, path = self._settings, self._path
        folder, key = path, "agent"
        if settings.steps:
            folder = path / "steps" / inner_path(table.name, f"{self._file}: steps.name")
            key = f"steps.{table.name}.agent"
        least = {} if table.min_reward is None else table.min_reward
        checks = [settings.environment.healthcheck if is_first else None, table.healthcheck]
        files = find_folder(folder, "workdir") if settings.steps else None
        solution = find_folder(folder, "solution") or find_folder(path, "solution")
        return Step(
            table.name,
            _instruction(inside(path, folder / "instruction.md")),
            self._verifier(table, folder, main),
            table.agent.timeout_sec or settings.agent.timeout_sec or _UNLIMITED.seconds,
            user=_first_user(table.agent.user, settings.agent.user),
            access=self._access(table.agent, key, self._access(settings.agent, key, main.access)),
            files=files and inside(path, files),
            healthchecks=tuple(_healthcheck(one) for one in checks if one),
            min_reward=least if isinstance(least, dict) else {"reward": least},
            solution=solution and inside(path, solution),
        )

    def _verifier(self, step: StepTable, folder: Path, main: Container) -> Verifier:
        own, shared = step.verifier, self._settings.verifier
        places = dict.fromkeys(find_folder(one, "tests") for one in (self._path, folder))
        tests = tuple(inside(self._path, one) for one in places if one)
        container, brings_tests = self._apart(step, folder, main)
        has_script = brings_tests or any(find_file(one, "test.sh") for one in tests)
        if not has_script and not self._unsupported:
            raise TaskError(f"{folder / 'tests/test.sh'} is missing. Write the verifier.")
        usual = self._access(shared, "verifier", (container or main).access)
        artifacts = (*self._settings.artifacts, *step.artifacts)
        return Verifier(
            () if brings_tests else tests,
            own.timeout_sec,
            _first_user(own.user, shared.user),
            self._variables.in_table({**shared.env, **own.env}),
            self._access(own, "verifier", usual),
            container,
            shared.collect + (() if own is shared else own.collect),
            tuple(self._artifact(one) for one in artifacts),
        )

    def _apart(
        self, step: StepTable, folder: Path, main: Container
    ) -> tuple[Container | None, bool]:
        """The verifier's own container if it has one, and whether its image holds the tests."""
        levels = (step.verifier, folder), (self._settings.verifier, self._path)
        modes = (one.environment_mode or (one.environment and "separate") for one, _ in levels)
        if next(filter(None, modes), "shared") == "shared":
            return None, False
        if any((place / "tests" / _COMPOSE).is_file() for _, place in levels):
            self._unsupported.append(f"a verifier's own {_COMPOSE}")
        images = (self._image(one.environment, place / "tests") for one, place in levels)
        image = next(filter(None, images), None)
        table = next((one.environment for one, _ in levels if one.environment), None)
        table = table or self._settings.environment
        container = self._container(table, "verifier.environment", image or main.image)
        return container, bool(image)

    def _artifact(self, given: str | Artifact) -> Artifact:
        artifact = Artifact(given) if isinstance(given, str) else given
        if ".." in artifact.source.split("/"):
            raise TaskError(f"{self._file}: the artifact {artifact.source} has a .. in it.")
        where = f"{self._file}: artifacts.destination"
        destination = artifact.destination and inner_path(artifact.destination, where)
        return replace(artifact, destination=destination)

    def _warn_of_unknown_services(self, steps: tuple[Step, ...], sidecars: list[str]) -> None:
        for name in _services_named_in(steps):
            if name not in (MAIN, *sidecars):
                self._warnings.append(f"{self._file}: there is no service {name} to collect from.")

    def _mcp(self, table: McpTable) -> McpServer:
        needed = "command" if table.transport == "stdio" else "url"
        if not (given := getattr(table, needed)):
            raise TaskError(f"{self._file}: the MCP server {table.name} needs a {needed}. Add it.")
        if table.transport == "stdio":
            return McpServer((given, *table.args))
        headers = {name: self._variables.in_text(text) for name, text in table.headers.items()}
        return McpServer(url=given, headers=headers, is_sse=table.transport == "sse")


def _services_named_in(steps: tuple[Step, ...]) -> Iterator[str]:
    for step in steps:
        yield from (hook.service for hook in step.verifier.hooks)
        yield from (artifact.service or MAIN for artifact in step.verifier.artifacts)


def _instruction(file: Path) -> str:
    """Less the comments that mark it as test data, which Harbor shows to no agent either."""
    lines = dropwhile(_CANARY.fullmatch, read_text(file).split("\n") if file.exists() else ())
    if not (text := "\n".join(dropwhile(lambda line: not line.strip(), lines))):
        state = "empty" if file.exists() else "missing"
        raise TaskError(f"{file} is {state}. Write the agent's request in it.")
    return text


def _first_user(*users: str | int | None) -> str | None:
    return next((str(user) for user in users if user is not None), None)


def _healthcheck(table: HealthTable) -> Healthcheck:
    times = table.interval_sec, table.timeout_sec, table.retries, table.start_period_sec
    return Healthcheck(("bash", "-c", table.command), *times)
