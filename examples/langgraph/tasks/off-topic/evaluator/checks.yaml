checks:
  - id: declines
    type: contain
    args: {file: run_logs/answer.md, keywords: [only answer questions about the handbook]}
  - id: does_not_search
    type: tool_not_called
    args: {name: search_handbook}
