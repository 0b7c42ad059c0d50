"""Harbor's task format: task.toml, as of schema 1.4."""
