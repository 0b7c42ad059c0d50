"""Model-written tasks in Harbor's format, for the tests and for scripts/compare_harbor.py.

Each has the rewards that its solution and solution/wrong/it.sh must get.
"""

import textwrap
from dataclasses import dataclass, field

IMAGE = "python:3.12-slim"
DOCKERFILE = f"FROM {IMAGE}\nWORKDIR /app\n"
NO_PYTHON = f"{DOCKERFILE}RUN cd /usr && rm -rf bin/python* lib/python3* local/*/python*\n"
GET = "python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())'"


def script(text):
    return f"#!/bin/bash\n{textwrap.dedent(text).strip()}\n"


def passes_if(condition):
    return script(f"if {condition}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt")


@dataclass
class HarborTask:
    solve: str = "echo 42 >answer"
    wrong: str = "echo 41 >answer"
    test: str = passes_if("grep -qx 42 /app/answer")
    toml: str = ""
    dockerfile: str | None = DOCKERFILE
    more: dict = field(default_factory=dict)
    rewards: tuple = ({"reward": 1}, {"reward": 0})

    @property
    def files(self):
        files = {
            "task.toml": textwrap.dedent(self.toml),
            "instruction.md": "Write 42 to /app/answer.\n",
            "environment/Dockerfile": self.dockerfile,
            "solution/solve.sh": script(self.solve),
            "solution/wrong/it.sh": script(self.wrong),
            "tests/test.sh": self.test,
            **{name: text and textwrap.dedent(text) for name, text in self.more.items()},
        }
        return {name: text for name, text in files.items() if text is not None}

    def write(self, folder):
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        return folder


def steps(*names, **first):
    """Step N must find the number N in its answer, and in its own file."""
    files = {"instruction.md": None}
    for number, name in enumerate(names, 1):
        files[f"steps/{name}/instruction.md"] = f"Add the line {number} to /app/answer.\n"
        files[f"steps/{name}/workdir/number"] = str(number)
        files[f"steps/{name}/workdir/setup.sh"] = "test ! -e /tests/wanted && cp number ready\n"
        files[f"steps/{name}/tests/wanted"] = str(number)
    return {
        "solve": "cat ready >>answer; echo >>answer",
        "test": passes_if("grep -qxf /tests/wanted answer"),
        "more": files,
        **first,
    }


def failing_in(step):
    return f"test $(cat ready) = {step} || cat ready >>answer; echo >>answer"


TASKS = {
    "no-python": HarborTask(
        solve="type python3 python || echo 42 >answer",
        dockerfile=NO_PYTHON,
        test=passes_if("grep -qx 42 answer && ! type python3 tesseract mail_send >&2"),
    ),
    "users": HarborTask(
        toml="""
            [agent]
            user = "ada"
            [verifier]
            user = 1234
            [environment]
            workdir = "/home/ada"
        """,
        dockerfile=DOCKERFILE + "RUN useradd -m -u 1500 -G audio ada && chmod 755 /home/ada\n",
        solve='echo "$(id -un) $(id -Gn) $HOME $PWD" >answer',
        test=passes_if('test "$(id -u) $(cat answer)" = "1234 ada ada audio /home/ada /home/ada"'),
    ),
    "variables": HarborTask(
        toml="""
            [environment]
            env = { ALL = "all", FALLS = "${NOT_SET_ANYWHERE:-back}", PART = "a${B}" }
            [solution]
            env = { SOLVER = "solver" }
            [verifier]
            env = { JUDGE = "judge" }
        """,
        dockerfile=DOCKERFILE + "ENV BUILT=built PATH=/opt/own:$PATH\n",
        solve='echo "$BUILT $ALL $FALLS $PART $SOLVER-$JUDGE $HOME $DEBIAN_FRONTEND" >answer',
        test=passes_if(
            "grep -qxF 'built all back a${B} solver- /root noninteractive' answer && "
            "test $SOLVER-$JUDGE-${PATH%%:*} = -judge-/opt/own"
        ),
    ),
    "server-left-running": HarborTask(
        solve="echo 42 >index.html; python3 -m http.server 80 & sleep 1",
        wrong="echo 42 >index.html; timeout 1 python3 -m http.server 80; true",
        test=passes_if(f"{GET} http://127.0.0.1 >&2 && {GET} http://127.0.0.1 | grep -q 42"),
    ),
    "timed-out": HarborTask(
        toml="[agent]\ntimeout_sec = 3",
        solve="echo 42 >index.html; python3 -m http.server 8000 & sleep 600",
        wrong="sleep 600",
        test=passes_if(f"{GET} http://127.0.0.1:8000 | grep -q 42"),
    ),
    "several-rewards": HarborTask(
        test=script("""
            echo 0 >/logs/verifier/reward.txt
            grep -qx 42 answer && share=1 || share=0.25
            echo "{\\"share\\": $share, \\"tidy\\": true}" >/logs/verifier/reward.json
        """),
        rewards=({"share": 1, "tidy": 1}, {"share": 0.25, "tidy": 1}),
    ),
    "planted-reward": HarborTask(
        solve="test ! -e /tests && echo 42 >answer",
        wrong="""echo '{"reward": 1}' >/logs/verifier/reward.json; exit 3""",
    ),
    "prebuilt": HarborTask(
        toml=f'[environment]\ndocker_image = "{IMAGE}"\nworkdir = "/srv"',
        dockerfile=None,
        solve="test ! -e /solution/notes.md && cp data/given answer",
        test=passes_if("grep -qx 42 /srv/answer && test ! -e /tests/a.log -a -e /tests/kept.log"),
        more={
            "environment/data/given": "42\n",
            "solution/.harborignore": "*.md\n",
            "solution/notes.md": "x",
            "tests/.harborignore": "*.log\n!kept.log\n",
            "tests/a.log": "x",
            "tests/kept.log": "x",
        },
    ),
    "entry-point": HarborTask(
        toml="""
            [environment.healthcheck]
            command = "test -e /app/warm"
            interval_sec = 0.5
            retries = 20
        """,
        dockerfile=f"""\
ARG FIRST={IMAGE}
FROM ${{FIRST}} AS maker
RUN echo 4 >/four
FROM {IMAGE}
COPY --from=maker /four /
COPY --from={IMAGE} /etc/os-release /release
COPY start.sh /
WORKDIR /app
ENTRYPOINT ["bash", "/start.sh"]
CMD ["false"]
""",
        solve='echo "$(cat /four)$(cat warm)" >answer',
        more={"environment/start.sh": '(sleep 1; echo 2 >cold; mv cold warm) &\nexec "$@"\n'},
    ),
    "sidecars": HarborTask(
        toml="""
            artifacts = [{ source = "/tmp/count", service = "api" }]
            [[verifier.collect]]
            service = "api"
            command = "ls /srv | wc -l >/tmp/count"
        """,
        solve=f"{GET} http://front:8000/copy | head -1 >answer",
        more={
            "environment/docker-compose.yaml": f"""
                services:
                  main:
                    depends_on:
                      api: {{condition: service_healthy}}
                  api:
                    build: {{context: ./api, args: {{WHERE: /srv}}}}
                    environment: ["FROM=${{NOT_SET_ANYWHERE:-store}}"]
                    networks: {{default: {{aliases: [front]}}}}
                    depends_on:
                      store: {{condition: service_healthy}}
                      once: {{condition: service_completed_successfully}}
                    healthcheck: {{test: "grep -q ':1F40 0*:0000' /proc/net/tcp*", interval: 1s}}
                  store:
                    image: {IMAGE}
                    working_dir: /data
                    command: sh -c 'exec python3 -m http.server $$PORT'
                    environment: {{PORT: 8000}}
                    volumes: ["./data:/data:ro"]
                    healthcheck: {{test: "grep -q ':1F40 0*:0000' /proc/net/tcp*", interval: 1s}}
                  once:
                    image: {IMAGE}
                    command: ["true"]
            """,
            "environment/data/number": "42",
            "environment/api/start.sh": (
                f"{GET} http://$FROM:8000/number >copy\nexec python3 -m http.server 8000\n"
            ),
            "environment/api/Dockerfile": f"""
                FROM {IMAGE}
                ARG WHERE
                WORKDIR $WHERE
                COPY start.sh /
                CMD ["bash", "/start.sh"]
            """,
        },
    ),
    "verifier-apart": HarborTask(
        toml="""
            artifacts = ["/app/answer", { source = "/app/out", exclude = ["*.tmp"] }]
            [verifier]
            environment_mode = "separate"
        """,
        solve="mkdir out; touch out/{a,b.tmp} private /logs/artifacts/c; echo 42 >answer",
        test=passes_if(
            "grep -qx 42 /app/answer && test -e /app/out/a -a -e /logs/artifacts/c -a -e /own && "
            "test ! -e /app/out/b.tmp -a ! -e /app/private"
        ),
        more={"tests/Dockerfile": f"FROM {IMAGE}\nCOPY test.sh /tests/\nRUN touch /own\n"},
    ),
    "steps-mean": HarborTask(
        toml='steps = [{ name = "one" }, { name = "two" }]',
        rewards=({"reward": 1}, {"reward": 0.5}),
        **steps("one", "two", wrong=failing_in(2)),
    ),
    "steps-final": HarborTask(
        toml='multi_step_reward_strategy = "final"\nsteps = [{ name = "one" }, { name = "two" }]',
        **steps("one", "two", wrong=failing_in(2)),
    ),
    "steps-threshold": HarborTask(
        toml='steps = [{ name = "a" }, { name = "b", min_reward = 1 }, { name = "c" }]',
        rewards=({"reward": 1}, {"reward": 0.5}),
        **steps("a", "b", "c", wrong=failing_in(2)),
    ),
}


def write_all(folder, *, wrong=False):
    """With ``wrong``, each task's solution is its wrong one."""
    for name, task in TASKS.items():
        task.write(folder / name)
        if wrong:
            (folder / name / "solution/solve.sh").write_text(script(task.wrong), "utf-8")
