task_id: a-error
