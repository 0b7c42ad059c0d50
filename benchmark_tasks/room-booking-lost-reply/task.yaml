schema_version: "0.1"
task_name: Book a room once, although the first reply is lost
domain: humanities
tags: [service, failing-source, lost-reply]

agent:
  timeout_sec: 600

services:
  rooms: {files: rooms, command: python3 rooms.py, port: 8000}
