"""Vectors of numbers, special functions and compiling: what all compiled code stands on."""
