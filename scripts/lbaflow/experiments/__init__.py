"""Simulate, refit, record: the power study, planning, calibration and recovery."""
