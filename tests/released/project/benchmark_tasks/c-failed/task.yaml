task_id: c-failed
