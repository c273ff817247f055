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


class BlockedError(DoxtrendError):
    """A build broke a blocking check. `checks` has the rows that break each check."""

    def __init__(self, name: str, checks: dict[str, list[dict[str, object]]]) -> None:
        example = ", ".join(map(str, checks[name][0].values()))
        super().__init__(f"The check {name} failed ({example}). The last good warehouse stays.")
        self.checks = checks


def describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
