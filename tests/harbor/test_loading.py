"""Reading Harbor's files, and replacing the names of images."""

import pytest

from pytest_agentbench import load_task
from pytest_agentbench.core.containers import Access, Healthcheck
from pytest_agentbench.core.errors import TaskError
from pytest_agentbench.sandbox.image_names import recipe, renamed
from tests.support.harbor_tasks import HarborTask

COMPOSE = "environment/docker-compose.yaml"


def load(folder, toml="", compose=None, **more):
    return load_task(HarborTask(toml=toml, more={COMPOSE: compose, **more}).write(folder))


def test_older_spellings_and_a_file_from_windows(tmp_path):
    toml = """\ufeffversion = "1.0"
        [agent]
        timeout_sec = "90"
        timeout = 5
        [environment]
        memory = "2G"
        storage = "512M"
        allow_internet = false
        os = "Linux"
    """.replace("\n", "\r\n")
    task = load(tmp_path, toml)
    assert (task.limits.seconds, task.limits.memory_mb, task.limits.storage_mb) == (90, 2048, 512)
    assert (task.steps[0].access, task.steps[0].verifier.access) == (Access(()), Access(()))
    assert not task.unsupported
    (warning,) = task.warnings
    assert warning.endswith("unknown key 'agent.timeout'. Did you mean 'timeout_sec'?")


def test_a_compose_file_written_for_harbors_own_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVATE", "kept back")
    compose = """
        x-common: &common {restart: always}
        services:
          main:
            image: ${MAIN_IMAGE_NAME}
            build: {context: "${CONTEXT_DIR}"}
            environment: [PRIVATE, "TEST_DIR=${UNSET_ANYWHERE}", "A=${PRIVATE:-a}", "B=$$B $OWN"]
            volumes: ["${HOST_VERIFIER_LOGS_PATH}:${ENV_VERIFIER_LOGS_PATH}"]
            deploy: {resources: {limits: {cpus: "${CPUS}", memory: "${MEMORY}"}}}
          db:
            <<: *common
            image: postgres:16
            environment: {ZIP: 007, FLAG: no}
            volumes: ["data:/var/lib/postgresql"]
            healthcheck: {test: [CMD, pg_isready], interval: 1m30s, retries: 5}
          tools: {image: other, profiles: [debug], privileged: true}
        volumes: {data: }
    """
    toml = "[environment]\ncpus = 1.5\nmemory_mb = 300"
    task = load(tmp_path, toml, compose, **{"environment/.env": "OWN='own' # a comment"})
    assert (task.unsupported, task.host_variables.missing) == ((), [])
    assert task.container.env == {"TEST_DIR": "", "A": "a", "B": "$B own"}
    assert (task.limits.cpus, task.limits.memory_mb) == (1.5, 300)
    (db,) = (one.container for one in task.services)
    assert (db.env, db.restarts) == ({"ZIP": "007", "FLAG": "no"}, True)
    assert db.healthcheck == Healthcheck(("pg_isready",), interval=90, retries=5)


def sidecar(settings, main="{}"):
    return f"services: {{main: {main}, db: {{image: db, {settings}}}}}"


@pytest.mark.parametrize(
    ("toml", "compose", "key"),
    [
        ("[environment]\nos = 'windows'", None, "environment.os"),
        ("[environment]\ntpu = { type = 'v4', topology = '2x2' }", None, "environment.tpu"),
        ("[verifier.environment]\ngpus = 2", None, "verifier.environment.gpus"),
        (
            "[agent]\nnetwork_mode = 'allowlist'\nallowed_hosts = ['10.0.0.0/8']",
            None,
            "allowed_hosts",
        ),
        ("", sidecar("privileged: true"), "services.db.privileged"),
        ("", sidecar("network_mode: host"), "services.db.network_mode"),
        ("", sidecar("networks: [back]"), "networks"),
        ("", sidecar("volumes: ['/etc:/host:ro']"), "services.db.volumes"),
        (
            "",
            sidecar("volumes: ['shared:/a']", "{volumes: ['shared:/a']}"),
            "services.main.volumes",
        ),
        ("", sidecar("expose: [53/udp]"), "services.db.ports"),
    ],
)
def test_what_cannot_be_honoured_is_named(tmp_path, toml, compose, key):
    assert key in load(tmp_path, toml, compose).unsupported[0]


@pytest.mark.parametrize(
    ("toml", "files", "message"),
    [
        ("[agent", {}, "not valid TOML.*line 1|not valid TOML.*end of document"),
        ("[environment]\nmemory = 'lots'", {}, "environment.memory is 'lots'"),
        ("[environment]\nnetwork_mode = 'open'", {}, "environment.network_mode"),
        ("[environment]\nallowed_hosts = ['a.example']", {}, "needs network_mode"),
        ("[[environment.mcp_servers]]\nname = 'a'", {}, "server a needs a url"),
        ("steps = [{ name = 'a' }]", {}, "steps/a/instruction.md is missing"),
        ("steps = [{ name = '../a' }]", {}, "must be a path inside the task"),
        ("", {"tests/test.sh": None}, "tests/test.sh is missing"),
        ("", {"environment/Dockerfile": None}, "Dockerfile is missing"),
        ("", {COMPOSE: "services: {db: {}}"}, "db needs an image or a build"),
        ("", {COMPOSE: "services: [db]"}, "services must be a mapping"),
        ("", {COMPOSE: sidecar("depends_on: [cache]")}, "names cache, which is no service"),
        ("", {COMPOSE: sidecar("build: ../..")}, "leads out of the task"),
        ("", {COMPOSE: sidecar("healthcheck: {test: a, interval: 5}")}, "no duration"),
    ],
)
def test_a_mistake_is_named(tmp_path, toml, files, message):
    with pytest.raises(TaskError, match=message):
        load(tmp_path, toml, **files)


def test_a_link_cannot_hand_a_file_of_the_host_to_the_task(tmp_path):
    (tmp_path / "private").write_text("")
    task = HarborTask().write(tmp_path / "task")
    (task / "tests/key").symlink_to(tmp_path / "private")
    with pytest.raises(TaskError, match="tests/key leads out of the task"):
        load_task(task)


IMAGES = {
    "ubuntu:24.04": "own/ubuntu",
    "tools.example/uv": "own/uv",
    "docker.io/*": "mirror.example/*",
}


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("docker.io/library/ubuntu:24.04", "own/ubuntu"),
        ("ubuntu:24.04@sha256:00", "own/ubuntu"),
        ("tools.example/uv:latest", "own/uv"),
        ("tools.example/uv:0.9", "tools.example/uv:0.9"),
        ("ubuntu", "mirror.example/library/ubuntu:latest"),
        ("team/app:1@sha256:00", "mirror.example/team/app:1@sha256:00"),
        ("localhost:5000/app", "localhost:5000/app"),
    ],
)
def test_a_name_is_replaced_however_it_is_spelled(name, wanted):
    assert renamed(name, IMAGES) == wanted


def test_only_images_are_replaced_in_a_dockerfile():
    text = """\
# FROM ubuntu:24.04 \\
ARG VERSION="22.04"
from --platform=linux/amd64 \\
  # a comment inside
  {} as Build
RUN python3 - <<'END'
from ubuntu import x
END
RUN echo \\
  FROM ubuntu:24.04 --from=ubuntu:24.04
FROM build
COPY --chown=1 --from={} /uv /bin/
COPY --from=0 /a /a
RUN --mount=type=bind,from={},target=/m true
FROM scratch"""
    made = recipe(
        text.format("ubuntu:$VERSION", *["tools.example/uv"] * 2), {"VERSION": "24.04"}, IMAGES
    )
    joined = text.replace("\\\n  # a comment inside\n", "")
    assert made.text == joined.format("own/ubuntu", "own/uv", "own/uv")
    assert made.images == ("own/ubuntu", "own/uv")
