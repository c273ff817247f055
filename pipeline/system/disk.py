"""Writes that a crash leaves either undone or whole, and deleting no more than doxtrend made."""

import os
import re
import shutil
from collections.abc import Container
from pathlib import Path


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write aside and rename in. The caller holds the lock that covers `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = aside(path)
    try:
        with open(unfinished, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        error.filename = str(path)  # The error of a failed write names no file.
        raise
    finally:
        unfinished.unlink(missing_ok=True)


def aside(path: Path) -> Path:
    """Where a file or folder is while it is being written or deleted."""
    return path.with_name(f".{path.name}.tmp")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def children(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() else []


def prune(folder: Path, own_names: str, keep: Container[str] = ()) -> None:
    """Remove the entries that doxtrend made, known by the pattern of their names, except `keep`."""
    is_own = re.compile(rf"(?:{own_names})|\.(?:{own_names})\.tmp", re.DOTALL).fullmatch
    for path in children(folder):
        if is_own(path.name) and path.name not in keep:
            remove(path)


def remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not children(folder):
        folder.rmdir()
