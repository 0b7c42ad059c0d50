task_id: d-not-run
