"""Shortening the paths of a release."""

import posixpath
from fnmatch import fnmatchcase


def stripped(path: str, strip_prefix: list[str]) -> str:
    parts = posixpath.normpath(path.replace("\\", "/")).split("/")
    for prefix in strip_prefix:
        patterns = posixpath.normpath(prefix.replace("\\", "/")).split("/")
        if len(parts) > len(patterns) and all(map(fnmatchcase, parts, patterns)):
            return "/".join(parts[len(patterns) :])
    return "/".join(parts)


def shared_folders(paths: list[str]) -> list[str]:
    folders = [path.split("/")[:-1] for path in paths]
    shared = []
    for first, last in zip(min(folders, default=[]), max(folders, default=[]), strict=False):
        if first != last:
            break
        shared.append(first)
    return shared
