# checks.py reads the slides and the two texts.
checks:
  - id: slides_open
    type: file_format_valid
    args: {file: run_outputs/鹭鸣堰.pptx}
