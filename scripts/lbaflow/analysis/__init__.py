"""From fits to numbers: summaries, contrasts, model comparison and checks."""
