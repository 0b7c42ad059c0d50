"""The process that the user started, which gathers every record and directs any workers."""
