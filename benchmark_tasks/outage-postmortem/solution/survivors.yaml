- file: run_outputs/INC-0482_postmortem.docx
  changes: [words-shuffled]
  reason: The wording is free, so only a judge can tell whether the prose reads.
- file: run_outputs/INC-0482_postmortem.docx
  changes: [cells-swapped]
  about: "column 'Event' of table 2"
  reason: >-
    The events that the template asks for are checked against their times. The others are optional
    and freely worded.
- file: run_outputs/INC-0482_postmortem.docx
  changes: [row-lost]
  about: "| Impact "
  reason: The template does not ask for the impact's start and end in the timeline.
- file: run_outputs/INC-0482_postmortem.docx
  changes: [row-lost]
  about: "| The page is acknowledged"
  reason: The template does not ask for the acknowledgement in the timeline.
- file: run_outputs/INC-0482_postmortem.docx
  changes: [row-lost]
  about: "| Connections run out again"
  reason: The template does not ask for the database's second error in the timeline.
