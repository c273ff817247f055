"""The profiles that `calibrate` made, one for each project."""

from pathlib import Path

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.system.disk import children, remove_if_empty, write_atomically


def profile_path(home: Home, project: str) -> Path:
    return home.profiles / f"{project}.json"


def read_profiles(home: Home) -> dict[str, str]:
    paths = [path for path in children(home.profiles) if path.suffix == ".json" and path.is_file()]
    return {path.stem: path.read_text(encoding="utf-8", errors="replace") for path in paths}


def write_profile(home: Home, project: str, text: str) -> None:
    write_atomically(profile_path(home, project), text.encode())


def forget_profile(home: Home, project: str) -> None:
    profile_path(home, project).unlink(missing_ok=True)
    remove_if_empty(home.profiles)
