"""From people's files to a task's kept trials."""
