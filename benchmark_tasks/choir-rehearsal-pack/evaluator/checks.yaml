# checks.py tests what is on the pages.
checks:
  - id: contents_and_nine_pages_of_music
    type: page_count
    args: {file: run_outputs/rehearsal_pack.pdf, equals: 10}
