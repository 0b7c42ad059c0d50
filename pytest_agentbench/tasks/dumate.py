"""Reading a task in DuMateBench's layout, which is also our own."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_agentbench.core.config import read_preamble
from pytest_agentbench.core.containers import Build
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.core.limits import Limits
from pytest_agentbench.tasks.checklist import read_checks
from pytest_agentbench.tasks.layout import find_file, find_folder, find_seed, inner_path, named_part
from pytest_agentbench.tasks.model import Check, Task
from pytest_agentbench.tasks.network_faults import read_network_faults
from pytest_agentbench.tasks.reading import find, read_json, read_text, read_yaml
from pytest_agentbench.tasks.rubrics import read_rubrics
from pytest_agentbench.tasks.services import read_services
from pytest_agentbench.tasks.tool_faults import read_tool_faults
from pytest_agentbench.tasks.user import read_user
from pytest_agentbench.tasks.validation import require_valid, schema, without_blanks

_SETTINGS = ("task.yaml", "task.yml")
_FEATURES = ("task_type_feature.json", "task_type_features.json")
_CHECKS = ("evaluator/checks.yaml", "evaluator/checks.yml")
_HISTORY = "session_chat_history.json"
_TEXT_KEYS = frozenset(
    {"tags", "difficulty", "domain", "image", "missing_tools", "exclude", "command", "files"}
)


def load_dumate_task(path: Path) -> Task:
    if not path.is_dir():
        raise TaskError(f"{path} is not a folder. Give the folder that holds instruction.md.")
    warnings: list[str] = []
    settings = _settings(path, warnings)
    environment = settings.get("environment", {})
    instruction = _instruction(path)
    checks_module = find_file(path, "evaluator/checks.py")
    checks = _checks(path, settings, warnings)
    if not checks and not checks_module:
        raise TaskError(
            f"{path / _CHECKS[0]}: the task has no check. "
            "List one under `checks`, or write evaluator/checks.py."
        )
    seed, where = find_seed(path), str(path / _SETTINGS[0])
    services = read_services(path, settings.get("services", {}), where)
    setup = environment.get("setup")
    return Task(
        name=path.name,
        path=path,
        instruction=instruction,
        checks=checks,
        rubrics=read_rubrics(path, checks, warnings),
        limits=Limits(
            seconds=settings.get("agent", {}).get("timeout_sec", Limits.seconds),
            cpus=environment.get("cpus", Limits.cpus),
            memory_mb=int(environment.get("memory_mb", Limits.memory_mb)),
            storage_mb=int(environment.get("storage_mb", Limits.storage_mb)),
            processes=int(environment.get("processes", Limits.processes)),
        ),
        allow_internet=environment.get("allow_internet", True),
        allow_package_install=environment.get("allow_package_install", True),
        image=environment.get("image"),
        missing_tools=tuple(environment.get("missing_tools", ())),
        noise_exclude=tuple(settings.get("noise", {}).get("exclude", ())),
        tags=tuple(settings.get("tags", ())),
        capabilities=_capabilities(path, warnings),
        difficulty=settings.get("difficulty"),
        domain=settings.get("domain"),
        seed_dir=seed,
        chat_history=find_file(path, _HISTORY) or (seed and find_file(seed, _HISTORY)),
        checks_module=checks_module,
        solution_dir=find_folder(path, "solution"),
        web_dir=find_folder(path, "web"),
        network_faults=read_network_faults(path, warnings, [one.name for one in services]),
        tool_faults=read_tool_faults(path, warnings),
        user=read_user(path, warnings),
        services=services,
        setup=_setup(path, setup, f"{where}: environment.setup") if setup else None,
        pass_at=settings.get("pass_at", settings.get("evaluation", {}).get("pass_at")),
        build=_build(path, environment, where),
        warnings=tuple(dict.fromkeys(warnings)),
        preamble=read_preamble(settings.get("agent", {}).get("preamble", settings.get("preamble"))),
    )


def _build(path: Path, environment: dict[str, Any], where: str) -> Build | None:
    """Published tasks name a Dockerfile that is for their own runner, so only `build` asks."""
    if not environment.get("build"):
        return None
    if "image" in environment:
        raise TaskError(f"{where}: environment has both build and image. Keep one.")
    file = named_part(path, "environment/Dockerfile", f"{where}: environment.build")
    return Build(file.parent, file, seconds=environment.get("build_timeout_sec", Build.seconds))


def _setup(path: Path, name: str, where: str) -> Path:
    if not (script := named_part(path, name, where)).is_file():
        raise TaskError(f"{where} names the folder {name}. Name a script.")
    return script


def dumate_keywords(path: Path) -> tuple[str, ...]:
    words: list[object] = []
    settings: Any = None
    with suppress(TaskError):
        settings = _read_settings(find(path, *_SETTINGS))
    if not isinstance(settings, dict):
        settings = {}
    tags = settings.get("tags")
    words += tags if isinstance(tags, list) else [tags]
    with suppress(TaskError):
        if (file := find(path, *_FEATURES)) and isinstance(flags := read_json(file), dict):
            words += _set_flags(flags)
    words += [settings.get("difficulty"), settings.get("domain")]
    return tuple(word for word in words if word and isinstance(word, str))


def _read_settings(file: Path | None) -> Any:
    data = without_blanks(read_yaml(file, text_keys=_TEXT_KEYS)) if file else None
    if isinstance(data, dict):
        return {key: without_blanks(value) for key, value in data.items()}
    return {} if data is None else data


def _settings(path: Path, warnings: list[str]) -> dict[str, Any]:
    file = find(path, *_SETTINGS)
    settings = _read_settings(file)
    warnings += require_valid(settings, "task", file or path)
    return dict(settings)


def _instruction(path: Path) -> str:
    file = find(path, "instruction.md")
    text = read_text(file) if file else ""
    if not text.strip():
        state = "empty" if file else "missing"
        raise TaskError(f"{path / 'instruction.md'} is {state}. Write the agent's request in it.")
    return text


def _checks(path: Path, settings: dict[str, Any], warnings: list[str]) -> tuple[Check, ...]:
    where = f"{path / _SETTINGS[0]}: evaluation.checks_file"
    named = settings.get("evaluation", {}).get("checks_file")
    if named is None or (name := inner_path(named, where)) == _CHECKS[0]:
        file = find(path, *_CHECKS)
    elif (file := find(path, name)) is None:
        raise TaskError(f"{where} names {name}, which is not there. Add it, or correct the path.")
    return read_checks(file, warnings) if file else ()


def _capabilities(path: Path, warnings: list[str]) -> tuple[str, ...]:
    file = find(path, *_FEATURES)
    if file is None:
        return ()
    flags = without_blanks(read_json(file))
    warnings += require_valid(flags, "features", file)
    return _set_flags(flags)


def _set_flags(flags: dict[str, Any]) -> tuple[str, ...]:
    # The schema constrains the capability flags only; the counts beside them can be anything.
    rules = schema("features")["properties"]
    return tuple(name for name, rule in rules.items() if rule and flags.get(name))
