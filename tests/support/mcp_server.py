"""An MCP server on standard input and output, with one tool. It runs in the sandbox."""

import json
import os
import sys

TOOL = {
    "name": "multiply",
    "description": "Multiply a number by the secret factor.",
    "inputSchema": {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]},
}


def answer(method, given):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "sums", "version": "1"}}
        return {"result": {"protocolVersion": given["protocolVersion"], **about}}
    if method == "tools/list":
        return {"result": {"tools": [TOOL]}}
    if method == "tools/call":
        product = given["arguments"]["n"] * int(os.environ["FACTOR"])
        return {"result": {"content": [{"type": "text", "text": f"product={product}"}]}}
    return {"error": {"code": -32601, "message": "No such method."}}


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            reply = answer(message["method"], message.get("params"))
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
