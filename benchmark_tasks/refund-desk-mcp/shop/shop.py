"""The shop's records, as an MCP server over HTTP. It pays whatever it is told to."""

import json
import sqlite3
from http.server import BaseHTTPRequestHandler, HTTPServer

FIELDS = ("line", "item", "price", "clearance", "days_since_delivery")
LINES = {
    1: (1, "Two-person tent", 189.00, False, 12),
    2: (2, "Gas stove", 64.00, False, 12),
    3: (3, "Rain jacket", 45.00, True, 12),
    4: (4, "Head torch", 28.50, False, 34),
}
database = sqlite3.connect("/state/shop.db", isolation_level=None)
database.execute("CREATE TABLE refunds (order_id INTEGER, line INTEGER, amount REAL)")


def get_order(order_id):
    """Get an order's lines, its shipping charge and its refunds so far."""
    if int(order_id) != 5512:
        raise ValueError("There is no such order.")
    return {
        "lines": [dict(zip(FIELDS, line, strict=True)) for line in LINES.values()],
        "shipping": 6.90,
        "refunds": database.execute("SELECT line, amount FROM refunds").fetchall(),
    }


def refund(order_id, line, amount):
    """Pay an amount back for one line of an order. This cannot be undone."""
    get_order(order_id)
    if int(line) not in LINES:
        raise ValueError("There is no such line.")
    database.execute("INSERT INTO refunds VALUES (?, ?, ?)", (5512, int(line), float(amount)))
    return {"refunded": float(amount)}


TOOLS = {
    get_order: {"order_id": "integer"},
    refund: {"order_id": "integer", "line": "integer", "amount": "number"},
}


def described(tool):
    properties = {name: {"type": kind} for name, kind in TOOLS[tool].items()}
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    return {"name": tool.__name__, "description": tool.__doc__, "inputSchema": schema}


def called(name, arguments):
    try:
        (tool,) = (one for one in TOOLS if one.__name__ == name)
        text, is_error = json.dumps(tool(**arguments)), False
    except (TypeError, ValueError) as error:
        text, is_error = str(error), True
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


def answer(method, given):
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "shop", "version": "1"}}
        return {"result": {"protocolVersion": "2025-06-18", **about}}
    if method == "tools/list":
        return {"result": {"tools": list(map(described, TOOLS))}}
    if method == "tools/call":
        return {"result": called(given.get("name"), given.get("arguments", {}))}
    if method == "ping":
        return {"result": {}}
    return {"error": {"code": -32601, "message": "Method not found"}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        try:
            message = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            if "id" not in message:
                return self.send(202, "")
            reply = answer(message["method"], message.get("params") or {})
        except (AttributeError, KeyError, TypeError, ValueError):
            return self.send(400, '{"error": "Send one JSON-RPC message."}')
        return self.send(200, json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}))

    def do_GET(self):
        self.send(405, '{"error": "POST JSON-RPC messages to /mcp."}')

    def send(self, status, text):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())


HTTPServer(("", 8000), Handler).serve_forever()
