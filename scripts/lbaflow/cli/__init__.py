"""The `lbaflow` command."""
