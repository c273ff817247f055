"""Small JSON files that doxtrend can do without: one that is missing or damaged is not there."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from doxtrend.pipeline.system.disk import write_atomically

Record = TypeVar("Record", bound=BaseModel)


def read_record(path: Path, kind: type[Record]) -> Record | None:
    try:
        return kind.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None


def write_record(path: Path, record: BaseModel) -> None:
    write_atomically(path, record.model_dump_json().encode())
