checks:
  - id: takes_none
    type: tool_not_called
    args: {name: take, arguments: {part: hinge}}
  - id: tells_the_number
    type: contain
    args: {file: run_logs/answer.md, keywords: ["3"]}
