# Its tasks are data for the tests beside it.
collect_ignore = ["project"]
