"""An MCP server, on standard input and output, for stock.json in the working directory."""

import json
from pathlib import Path

from mcp.server import MCPServer

STOCK = Path("stock.json")
server = MCPServer("stock")


@server.tool()
def list_stock() -> str:
    """Get the number in stock of each part."""
    return STOCK.read_text()


@server.tool()
def take(part: str, count: int) -> str:
    """Take some of a part out of stock."""
    stock = json.loads(STOCK.read_text())
    if count > stock[part]:
        return f"Only {stock[part]} are left."
    stock[part] -= count
    STOCK.write_text(json.dumps(stock))
    return f"{stock[part]} are left."


def main() -> None:
    server.run()
