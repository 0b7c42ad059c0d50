# checks.py identifies the photos in the video, and runs the script.
checks:
  - id: video_is_640_by_480
    type: media_size
    args: {file: run_outputs/trayB.mp4, width: 640, height: 480}
  - id: four_photos_a_second
    description: There are 28 usable photos. Encoders differ by a photo's length on the last one.
    type: media_duration
    args: {file: run_outputs/trayB.mp4, equals: 7.0, tolerance: 0.3}
