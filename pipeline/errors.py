"""The errors that reach a user as a message and not as a traceback."""


class DoxtrendError(Exception):
    """Something could not be done, and the message says why."""

    exit_status = 1


class UsageError(DoxtrendError):
    """An argument or a setting is wrong."""

    exit_status = 2


class InputError(DoxtrendError):
    """A release cannot be read as it is now. It is tried again once its input changes."""


class DamagedFileError(Exception):
    """One file of a release is cut short or mangled. The rest of the release still counts."""
