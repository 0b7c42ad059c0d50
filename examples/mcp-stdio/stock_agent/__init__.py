"""An agent that keeps stock through an MCP server."""
