schema_version: "0.1"
task_name: Triage a lock file against security advisories
domain: technology
tags: [security, user-profile, stale-version, missing-tool]

agent:
  timeout_sec: 1500

environment:
  missing_tools: [curl, jq]
