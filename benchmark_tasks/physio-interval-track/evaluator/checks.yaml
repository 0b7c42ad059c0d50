# checks.py listens to the track.
checks:
  - id: plays_as_mp3
    type: file_format_valid
    args: {file: run_outputs/abara_knee.mp3}
  - id: ends_after_the_last_cue
    description: The last cue starts at 256 s and takes about 3 s, and 2 s of silence may follow.
    type: media_duration
    args: {file: run_outputs/abara_knee.mp3, min: 258, max: 262}
