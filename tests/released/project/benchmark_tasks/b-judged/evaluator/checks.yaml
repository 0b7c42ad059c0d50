checks:
  - {id: exists, type: file_exist, args: {file: run_outputs/a.txt}}
  - {id: answer, type: contain, args: {file: run_outputs/a.txt, keywords: ["42"]}}
