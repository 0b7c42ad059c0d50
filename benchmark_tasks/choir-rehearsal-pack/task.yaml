schema_version: "0.1"
task_name: Bind a choir's rehearsal pack from several scores
domain: art
tags: [music, stale-version]

agent:
  timeout_sec: 900
