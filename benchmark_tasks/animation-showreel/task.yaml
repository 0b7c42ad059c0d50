schema_version: "0.1"
task_name: Cut an animator's showreel from a storyboard
domain: art
tags: [video, chat-history, missing-tool, stale-version]

agent:
  timeout_sec: 900

environment:
  missing_tools: [ffmpeg, ffprobe]
