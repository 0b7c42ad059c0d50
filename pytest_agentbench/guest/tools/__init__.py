"""The tool wrapper and the benchmark's own tools. Every wrapped call pays for their imports."""

BIN = "/opt/agentbench/bin"
PORT = 29172
OWN_TOOLS = ("ocr_extract", "calendar_write", "mail_send")
HEADER = "#!/bin/bash -p\n# A tool wrapper of pytest-agentbench.\n"
