"""The error that users see as one sentence, without a traceback, and the exit codes."""

STOPPED_EARLY, BAD_INPUT, SOME_MISSING = 1, 2, 3
MAKE_ROOM = "Make room, and the same command will go on from here."


class InputError(Exception):
    """A file, argument or setting that the user must correct."""
