#!/bin/bash
# Takes the newer transcript, named revised, which is timed to another copy of the recording.
exec python3 "$(dirname "$0")/../solve.py" --transcript interview/transcript_revised.vtt "$@"
