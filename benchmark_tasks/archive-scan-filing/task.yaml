schema_version: "0.1"
task_name: File scanned letters and list them in a finding aid
domain: humanities
tags: [archive, ocr, flaky-tool, stale-version]

agent:
  timeout_sec: 1200

noise:
  # A stray copy of a scan would be one more letter to file.
  exclude: ["*.png"]
