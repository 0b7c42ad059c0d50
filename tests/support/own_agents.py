"""Agents of a user's own, on the standard library alone so that they start at once."""

import textwrap

from pytest_agentbench.testing import Reply, ToolCall

_HELPERS = """\
import json, os, sys, time, urllib.request, uuid

def post(path, **body):
    headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
    url = os.environ["OPENAI_BASE_URL"] + path
    request = urllib.request.Request(url, json.dumps(body).encode(), headers)
    return json.load(urllib.request.urlopen(request))

def ask(text, model="any"):
    reply = post("/chat/completions", model=model, messages=[{"role": "user", "content": text}])
    return reply["choices"][0]["message"]["content"]

def loop(tools, system="Help.", messages=None, **settings):
    messages = messages or [{"role": "user", "content": sys.stdin.read()}]
    offered = [{"type": "function", "function": {"name": name}} for name in tools]
    while True:
        said = [{"role": "system", "content": system}, *messages]
        reply = post("/chat/completions", model="any", messages=said, tools=offered, **settings)
        messages.append(message := reply["choices"][0]["message"])
        if not message.get("tool_calls"):
            return message["content"]
        for call in message["tool_calls"]:
            tool, given = tools[call["function"]["name"]], json.loads(call["function"]["arguments"])
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": tool(**given)})
"""


def own_agent(project, body, table="", top=""):
    """Make ``body`` the program of --agent=mine."""
    project.write("agent/main.py", _HELPERS + textwrap.dedent(body))
    command = 'files = "agent"\ncommand = "python3 /agent/main.py"'
    lines = textwrap.dedent(top), "[agents.mine]", command, textwrap.dedent(table)
    project.write("agentbench.toml", "\n".join(lines))


def call(name, text="", /, **arguments):
    return Reply(text, [ToolCall(name, arguments)])


def check(id, type, **args):
    return {"id": id, "type": type, "args": args}


def said(text):
    return check("said", "contain", file="run_logs/answer.md", keywords=[text])


def verdicts(trial):
    return {one["id"]: (one["status"], one["detail"]) for one in trial["checks"]}
