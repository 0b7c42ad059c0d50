# checks.py reads the slides and the two texts.
checks:
  - id: slides_can_be_read
    type: legible
    args: {file: run_outputs/鹭鸣堰.pptx}
