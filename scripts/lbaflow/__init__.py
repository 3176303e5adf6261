"""Hierarchical Linear Ballistic Accumulator models."""

__version__ = "0.1.0"
