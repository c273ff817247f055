"""The names of projects and releases, which become folder names and partition keys."""

from typing import NamedTuple

from doxtrend.pipeline.system.errors import UsageError


def name_problem(name: str, *, is_project: bool = False) -> str | None:
    if not name.strip() or name.startswith("."):
        return "it is empty or starts with a dot"
    if not name.isprintable() or "/" in name or "\\" in name:
        return "it has a slash or a control character"
    if is_project and "@" in name:
        return "it has an @"
    return "it is longer than 200 bytes" if len(name.encode()) > 200 else None


def check_name(name: str, *, is_project: bool = False) -> str:
    if problem := name_problem(name, is_project=is_project):
        raise UsageError(
            f"{name!r} cannot name a {'project' if is_project else 'release'}: {problem}."
        )
    return name


class ReleaseKey(NamedTuple):
    project: str
    release: str

    def __str__(self) -> str:
        return f"{self.project}@{self.release}"

    @classmethod
    def parse(cls, text: str) -> "ReleaseKey":
        project, at, release = text.partition("@")
        if not at:
            raise UsageError(f"{text!r} is not of the form project@release.")
        return cls(check_name(project, is_project=True), check_name(release))
