"""Versions that follow from doxtrend's own code, so that no change can leave a stale result."""

import hashlib
import re
from functools import cache
from pathlib import Path

from doxtrend.pipeline.system.collecting import closure
from doxtrend.pipeline.system.digests import digest

_PACKAGE = Path(__file__).absolute().parents[2]
_IMPORT = re.compile(rb"from doxtrend\.([\w.]+) import (\([^)]*|.*)")
_DATA = (".json", ".xz", ".sql", ".toml")


@cache
def version_of(module: str) -> str:
    """A digest of a module, of all that it imports, and of the data files beside these."""
    found = closure([_file_of(module.removeprefix("doxtrend."))], _imports_in)
    folders = {file.parent for file in found}
    found.update(file for one in folders for file in one.iterdir() if file.suffix in _DATA)
    return digest(sorted(map(_checksum, found)))


@cache
def version_of_all() -> str:
    """A digest of the whole pipeline, with its SQL and the scripts of its report."""
    files = (file for part in ("pipeline", "sql") for file in (_PACKAGE / part).rglob("*"))
    kinds = (".py", ".js", ".css", ".html", ".cmake", *_DATA)
    return digest(sorted(_checksum(file) for file in files if file.suffix in kinds))


def _file_of(module: str) -> Path:
    return _PACKAGE / f"{module.replace('.', '/')}.py"


@cache
def _imports_in(file: Path) -> list[Path]:
    found = []
    for module, names in _IMPORT.findall(file.read_bytes()):
        name = module.decode()
        if _file_of(name).is_file():
            found.append(_file_of(name))
        else:  # The import names a package, and the names are its modules.
            inner = (_file_of(f"{name}.{one}") for one in re.findall(r"\w+", names.decode()))
            found += filter(Path.is_file, inner)
    return found


@cache
def _checksum(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()
