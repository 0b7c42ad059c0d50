"""Which of a file's text a person can see and read."""
