"""Compiled numerics. Nothing here knows of files, pandas or config."""
