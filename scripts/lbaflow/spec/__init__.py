"""The settings that define a posterior. Imports no numerical library."""
