"""The schema of config.yaml. Imports no numerical library."""
