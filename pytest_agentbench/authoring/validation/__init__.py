"""Finding what is wrong with a task, by reading it and by running it."""
