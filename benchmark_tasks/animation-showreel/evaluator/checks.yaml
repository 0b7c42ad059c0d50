# checks.py compares the reel's frames with those of the clips.
checks:
  - id: picture_size
    type: media_size
    args: {file: run_outputs/showreel.mp4, width: 480, height: 270}
  - id: picture_without_sound
    type: media_content
    args: {file: run_outputs/showreel.mp4, picture: true, sound: false}
