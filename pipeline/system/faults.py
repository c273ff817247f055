"""Faults that stop one piece of work and no other, and the files that keep their tracebacks."""

import tempfile
import traceback
from pathlib import Path
from typing import NamedTuple

from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.system.urls import redacted


class Fault(NamedTuple):
    """An error as plain text, so that it can come back from another process or machine."""

    cause: str  # A clause, such as "cannot read a.html: Permission denied".
    traceback: str | None = None  # Only a mistake in doxtrend itself has one.

    @classmethod
    def of(cls, error: BaseException) -> "Fault":
        """Describes an error. An interrupt is no fault, and is raised again."""
        if not is_fault(error):
            raise error
        if isinstance(error, OSError):
            return cls(f"cannot read {error.filename or 'it'}: {error.strerror or error}")
        if isinstance(error, DoxtrendError):
            return cls(str(error))
        cause = f"doxtrend met an unexpected {type(error).__name__} ({error})"
        return cls(_storable(cause), _storable("".join(traceback.format_exception(error))))

    def recorded_in(self, folder: Path) -> str:
        """Writes the traceback there, and returns the cause with the name of that file."""
        if self.traceback is None:
            return self.cause
        path = folder / f"doxtrend-fault-{digest(self.traceback)}.txt"
        folder.mkdir(parents=True, exist_ok=True)
        # Several workers may meet one fault at once, so each writes under a name of its own.
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".tmp", delete=False) as file:
            file.write(self.traceback.encode())
        Path(file.name).replace(path)
        return f"{self.cause}. The traceback is in {path}"


def is_fault(error: BaseException) -> bool:
    """Libraries written in Rust fail with a panic, which is no Exception and cannot be imported."""
    return isinstance(error, Exception) or type(error).__name__ == "PanicException"


def temporary_folder() -> Path:
    """Where a traceback goes when there is no home to write to."""
    return Path(tempfile.gettempdir())


def _storable(text: str) -> str:
    return redacted(text).encode(errors="backslashreplace").decode()
