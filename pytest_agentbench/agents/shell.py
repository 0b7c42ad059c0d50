"""One shell command, for agents whose loop runs on the host."""

from __future__ import annotations

from pytest_agentbench.core.protocols import Job, Sandbox

_COMMAND_SECONDS = 600


def run_command(sandbox: Sandbox, job: Job, command: str) -> tuple[int, str]:
    """Its exit status, and its output and errors as they came."""
    job.log(f"$ {command}\n".encode(errors="replace"))
    # From a file, since one argument holds only 128 KB, and no NUL.
    script = 'exec 2>&1; file=$(mktemp); cat >"$file"; exec bash "$file" </dev/null'
    # Wrapped, so that what a command prints cannot pass for the agent's answer.
    done = sandbox.run(
        script, stdin=command, timeout=_COMMAND_SECONDS, log=lambda data: job.log(data)
    )
    ending = f"\n[killed after {_COMMAND_SECONDS} s]" if done.timed_out else ""
    return done.exit_code, done.stdout + ending
