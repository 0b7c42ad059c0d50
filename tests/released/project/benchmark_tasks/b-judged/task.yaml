task_id: b-judged
