# checks.py listens to the excerpt and reads the caption.
checks:
  - id: excerpt_is_an_mp3
    type: file_format_valid
    args: {file: run_outputs/excerpt.mp3}
