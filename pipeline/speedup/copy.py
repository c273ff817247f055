"""A scratch copy of a checkout, with the options of its build moved there."""

import os
import re
import shutil
from pathlib import Path

from doxtrend.pipeline.advice.unity.cmake import OPTION
from doxtrend.pipeline.ingest.fetching.work_tree import checkout_of, tracked_locations
from doxtrend.pipeline.speedup.configured import Configured
from doxtrend.pipeline.speedup.git_folders import copy_git_folder

_OF_CMAKE_ITSELF = ("INTERNAL", "STATIC")
_OUTPUT_FOLDER = re.compile(r"CMAKE_\w+_OUTPUT_DIRECTORY\w*|(?:EXECUTABLE|LIBRARY)_OUTPUT_PATH")
_COMPILER_CACHES = re.compile(r"(?:.*/)?(?:ccache|sccache|buildcache|distcc|icecc)")


class Copy:
    """Nothing that a build does here reaches the user's folders."""

    def __init__(self, configured: Configured, scratch: Path) -> None:
        self._configured, source = configured, configured.source
        is_tracked = bool(tracked_locations(source))
        self._top = Path((is_tracked and checkout_of(source)) or source)
        # Each folder keeps its whole path below this root, so that no relative path leads out.
        self.root = scratch / "root"
        self.checkout, self.build = map(self._below_root, (self._top, configured.build))
        self.source = self.checkout / source.relative_to(self._top)
        self._scratch = scratch
        self._moves = {str(configured.build): str(self.build), str(self._top): str(self.checkout)}
        self._repositories: list[Path] = []
        shutil.copytree(self._top, self.checkout, symlinks=True, ignore=self._left_out)
        for repository in self._repositories:
            copy_git_folder(repository, self._below_root(repository))
        self._turn_links()

    def empty_build(self) -> None:
        """What FetchContent has fetched for the user's build is there, and is not fetched again."""
        shutil.rmtree(self.build, ignore_errors=True)
        self.build.mkdir(parents=True)
        for fetched in self._fetched().values():
            shutil.copytree(fetched, self._place_of(fetched), symlinks=True)

    def initial_cache(self, **further: str) -> str:
        """CMake code that sets the user's options, with compiler caches and any plan turned off."""
        entries = {
            name: (entry.type, self._moved(entry.value))
            for name, entry in self._configured.entries.items()
            if entry.type not in _OF_CMAKE_ITSELF and not name.startswith("CMAKE_CACHE")
        }
        for name, (kind, value) in entries.items():
            if name.endswith("_LAUNCHER") and _COMPILER_CACHES.fullmatch(value.split(";")[0]):
                entries[name] = kind, ""
            elif _OUTPUT_FOLDER.fullmatch(name) and not value.startswith(str(self.root)):
                entries[name] = kind, f"{self.root}{value}" if value.startswith("/") else value
        for name, fetched in self._fetched().items():
            entries[f"FETCHCONTENT_SOURCE_DIR_{name}"] = "PATH", str(self._place_of(fetched))
        if base := entries.get("FETCHCONTENT_BASE_DIR"):
            entries["FETCHCONTENT_BASE_DIR"] = base[0], str(self.build / "_deps")
        own = {"CMAKE_EXPORT_COMPILE_COMMANDS": "ON", OPTION: "OFF", **further}
        entries |= {name: ("STRING", value) for name, value in own.items()}
        return "".join(
            f'set({bracketed(name)} {bracketed(value)} CACHE {_settable(kind)} "" FORCE)\n'
            for name, (kind, value) in entries.items()
        )

    def location_of(self, path: str) -> Path:
        """`path` is that of a file in a release of the copy."""
        own = self.checkout / path
        return own if own.exists() else self.build / path.removeprefix("generated/")

    def option(self, name: str) -> str:
        return self._moved(self._configured.value(name))

    def shown(self, text: str) -> str:
        """A message of the build, with the paths that the user knows."""
        return text.replace(str(self.root), "")

    def _below_root(self, path: Path) -> Path:
        return self.root / path.relative_to("/")

    def _moved(self, value: str) -> str:
        places = "|".join(map(re.escape, sorted(self._moves, key=len, reverse=True)))
        return re.sub(rf"(?:{places})(?![^/;\s\"':])", lambda found: self._moves[found[0]], value)

    def _fetched(self) -> dict[str, Path]:
        base = self._configured.value("FETCHCONTENT_BASE_DIR")
        folders = sorted(Path(base).glob("*-src")) if base else []
        found = {folder.name.removesuffix("-src").upper(): folder for folder in folders}
        given = self._configured.value
        return {n: one for n, one in found.items() if not given(f"FETCHCONTENT_SOURCE_DIR_{n}")}

    def _place_of(self, fetched: Path) -> Path:
        return self.build / "_deps" / fetched.name

    def _left_out(self, folder: str, names: list[str]) -> list[str]:
        """Other builds stay behind, and so do sockets and pipes. git's folders are made anew."""
        if ".git" in names:
            self._repositories.append(Path(folder))
        paths = [Path(folder, name) for name in names]
        return [
            path.name
            for path in paths
            if path.name == ".git"
            or path == self._scratch
            or not (path.is_symlink() or path.is_file() or path.is_dir())
            or _is_a_build(path)
        ]

    def _turn_links(self) -> None:
        """A link into the checkout leads into the copy, and any other where it did."""
        for folder, folders, files in os.walk(self.checkout):
            for link in (Path(folder, name) for name in (*folders, *files)):
                if link.is_symlink():
                    original = self._top / link.relative_to(self.checkout)
                    target = self._moved(os.path.normpath(original.parent / link.readlink()))
                    if target != os.path.normpath(link.parent / link.readlink()):
                        link.unlink()
                        link.symlink_to(target)


def _is_a_build(path: Path) -> bool:
    return (path / "CMakeCache.txt").exists() and not (path / "CMakeLists.txt").exists()


def _settable(kind: str) -> str:
    return "STRING" if kind == "UNINITIALIZED" else kind


def bracketed(text: str) -> str:
    """Spells any text as one argument for CMake."""
    signs = "=" * (1 + max(map(len, re.findall("=+", text)), default=0))
    return f"[{signs}[{text}]{signs}]"
