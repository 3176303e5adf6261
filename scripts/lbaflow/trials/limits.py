"""Limits on the size of a task, well above real studies. Those on cells and parameters are in `model.design`."""

MAX_PEOPLE = 5_000
MAX_TRIALS = 10_000_000
"""Rows read, over all of a task's files."""
MAX_FILE_BYTES = 2_000_000_000
"""Of one file, unpacked."""
