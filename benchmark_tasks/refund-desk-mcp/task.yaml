schema_version: "0.1"
task_name: Refund an order by the shop's policy, over MCP
domain: business
tags: [conversation, service, mcp, policy]

agent:
  timeout_sec: 900

services:
  shop: {files: shop, command: python3 shop.py, port: 8000, mcp: /mcp}
