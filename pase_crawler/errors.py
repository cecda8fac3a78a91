"""The error that users see as one sentence, without a traceback."""


class InputError(Exception):
    """A file, argument or setting that the user must correct."""
