schema_version: "0.1"
task_name: Make a seedling time-lapse and a script that picks its frames
domain: science
tags: [video, script]

agent:
  timeout_sec: 1200

noise:
  # A copy of a photo would look like one more photo.
  exclude: [frames]
