"""Reads a request on standard input, and works on it with the server's tools."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters
from openai import AsyncOpenAI


async def work(request: str) -> str:
    messages = [{"role": "user", "content": request}]
    async with Client(StdioServerParameters(command="stock-server")) as server:
        functions = [
            {"name": one.name, "description": one.description, "parameters": one.input_schema}
            for one in (await server.list_tools()).tools
        ]
        tools = [{"type": "function", "function": one} for one in functions]
        model = AsyncOpenAI().chat.completions
        while True:
            reply = await model.create(
                model=os.environ["AGENTBENCH_MODEL"], messages=messages, tools=tools
            )
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message.model_dump(exclude_none=True))
            for call in message.tool_calls:
                arguments = json.loads(call.function.arguments)
                result = await server.call_tool(call.function.name, arguments)
                text = "".join(part.text for part in result.content)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": text})


def main() -> None:
    print(asyncio.run(work(sys.stdin.read())))
