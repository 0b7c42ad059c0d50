#!/bin/bash
# Takes the transcript named final, which is timed to another copy of the recording.
exec python3 "$(dirname "$0")/../solve.py" --transcript interview/transcript_final.vtt "$@"
