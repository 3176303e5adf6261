"""Cheap stand-ins for each person's likelihood."""
