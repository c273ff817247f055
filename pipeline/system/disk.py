"""Writes that a crash leaves either undone or whole, and deleting no more than doxtrend made."""

import errno
import os
import re
import shutil
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Writes a file aside and renames it. The caller holds the lock that covers `path`."""
    write_each_atomically(path.parent, {path.name: data}, mode)


def write_each_atomically(folder: Path, files: Mapping[str, bytes], mode: int = 0o666) -> None:
    """Writes files so that they survive a loss of power, and their old copies may go."""
    make_folder(folder)
    for name, data in files.items():
        unfinished = aside(folder / name)
        try:
            opener = partial(os.open, mode=mode)
            with _naming(folder / name), open(unfinished, "wb", opener=opener) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(folder / name)
        finally:
            unfinished.unlink(missing_ok=True)
    _sync_folder(folder)


def write_without_syncing(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes files that have checksums, and that can be made again after a loss of power."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        with _naming(folder / name):
            (folder / name).write_bytes(data)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """The error of a failed write names no file by itself."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def rename_durably(source: Path, target: Path) -> None:
    source.replace(target)
    for folder in dict.fromkeys([target.parent, source.parent]):
        _sync_folder(folder)


def make_folder(folder: Path) -> None:
    """Makes the folder and those above it, so that each survives a loss of power."""
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _sync_folder(folder.parent)


def _sync_folder(folder: Path) -> None:
    """Syncs a folder, without which the names in it may not reach the disk."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno != errno.EINVAL:  # Some network file systems cannot sync a folder.
            raise
    finally:
        os.close(descriptor)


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
    """Removes the entries that doxtrend made, known by their names' pattern, except `keep`."""
    is_own = re.compile(rf"(?:{own_names})|\.(?:{own_names})\.tmp", re.DOTALL).fullmatch
    for path in children(folder):
        if is_own(path.name) and path.name not in keep:
            remove(path)


def remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not children(folder):
        folder.rmdir()
