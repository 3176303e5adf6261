"""Failures that a user can act on. Each is shown as its message alone, with no traceback."""


class LbaflowError(Exception):
    """Base of every failure that is not a bug."""


class InputError(LbaflowError, ValueError):
    """A config, file, table or argument cannot be used. The message names it and says what to change."""


class NotConvergedError(LbaflowError):
    """The sampler spent its budget. The message says what is stuck and what to try."""
