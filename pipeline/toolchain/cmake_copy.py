"""A checkout in a sandbox, with the options of its CMake build moved there."""

import os
import re
import shutil
from pathlib import Path

from doxtrend.pipeline.ingest.fetching.local_git import ask_git
from doxtrend.pipeline.ingest.fetching.work_tree import checkout_of, tracked_locations
from doxtrend.pipeline.toolchain.cmake_cache import Configured
from doxtrend.pipeline.toolchain.confining import can_confine
from doxtrend.pipeline.toolchain.sandbox import Sandbox

_OF_CMAKE_ITSELF = ("INTERNAL", "STATIC")
_OUTPUT_FOLDER = re.compile(r"CMAKE_\w+_OUTPUT_DIRECTORY\w*|(?:EXECUTABLE|LIBRARY)_OUTPUT_PATH")
_COMPILER_CACHES = re.compile(r"(?:.*/)?(?:ccache|sccache|buildcache|distcc|icecc)")
_ASKED_PKG_CONFIG = "__pkg_config_checked_"
_LARGE = 1_000_000  # A file of this size that git ignores is taken for data, and is not copied.

# These tie a git folder to its place, or to other worktrees.
_NOT_COPIED = {"objects", "worktrees", "commondir", "gitdir", "config.worktree", "lfs", "hooks"}


class CMakeCopy:
    def __init__(self, configured: Configured, sandbox: Sandbox) -> None:
        self._configured, self._sandbox, source = configured, sandbox, configured.source
        self.top = Path((tracked_locations(source) and checkout_of(source)) or source)
        self.checkout, self.source, self.build = map(
            sandbox.inside, (self.top, source, configured.build)
        )
        sandbox.stand_in_for([str(self.top), str(configured.build)])
        listed = ask_git(self.top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
        self._ignored = {self.top / name for name in listed.split("\0")}
        self._repositories: list[Path] = []
        self._data: list[Path] = []
        sandbox.copy(self.top, self.checkout, self._is_wanted)
        for repository in self._repositories:
            copy_git_folder(repository, sandbox.inside(repository))
        for file in self._data if can_confine() else ():  # No build can write through such a link.
            sandbox.inside(file).symlink_to(file)
        sandbox.link_the_surroundings()

    def empty_build(self) -> None:
        """Empties the build folder, and copies in what FetchContent has fetched for the user."""
        shutil.rmtree(self.build)
        self.build.mkdir()
        for fetched in self._fetched().values():
            self._sandbox.copy(fetched, self.build / "_deps" / fetched.name, lambda _: True)

    def initial_cache(self, further: dict[str, str]) -> str:
        """CMake code that sets the user's options, with compiler caches turned off."""
        cache = self._configured.entries
        # pkg-config may have had another environment, such as a preset's, so its answers stay.
        asked = [
            name.removeprefix(_ASKED_PKG_CONFIG) for name in cache if _ASKED_PKG_CONFIG in name
        ]
        answers = ("__pkg_config_", *(f"{prefix}_" for prefix in asked))
        entries = {
            name: (entry.type, self.option(name))
            for name, entry in cache.items()
            if entry.type not in _OF_CMAKE_ITSELF or name.startswith(answers)
        }
        for name, fetched in self._fetched().items():
            entries[f"FETCHCONTENT_SOURCE_DIR_{name}"] = (
                "PATH",
                f"{self.build}/_deps/{fetched.name}",
            )
        if "FETCHCONTENT_BASE_DIR" in entries:
            entries["FETCHCONTENT_BASE_DIR"] = "PATH", f"{self.build}/_deps"
        entries |= {name: ("STRING", value) for name, value in further.items()}
        return "".join(
            f'set({bracketed(name)} {bracketed(value)} CACHE {_settable(kind)} "" FORCE)\n'
            for name, (kind, value) in entries.items()
        )

    def option(self, name: str) -> str:
        """The value that an option of the user's build has in the copy."""
        value = self._configured.value(name)
        if name.endswith("_LAUNCHER") and _COMPILER_CACHES.fullmatch(value.split(";")[0]):
            return ""
        parts = (
            p if self._is_an_input(name, p) else self._sandbox.moved(p) for p in value.split(";")
        )
        moved = ";".join(parts)
        is_outside = moved == value and value.startswith("/")
        return (
            self._sandbox.outside + value
            if _OUTPUT_FOLDER.fullmatch(name) and is_outside
            else moved
        )

    def _is_an_input(self, name: str, value: str) -> bool:
        """Tells whether a path in the build folder is an input, as those of Conan are."""
        path = Path(value)
        if not path.is_relative_to(self._configured.build) or self.top.is_relative_to(path):
            return False
        is_searched = name in ("CMAKE_PREFIX_PATH", "CMAKE_MODULE_PATH")
        return (
            is_searched
            or path.is_file()
            or (name.endswith("_DIR") and any(path.glob("*onfig.cmake")))
        )

    def _fetched(self) -> dict[str, Path]:
        given = self._configured.value
        base = given("FETCHCONTENT_BASE_DIR")
        folders = sorted(Path(base).glob("*-src")) if base else []
        found = {folder.name.removesuffix("-src").upper(): folder for folder in folders}
        return {n: one for n, one in found.items() if not given(f"FETCHCONTENT_SOURCE_DIR_{n}")}

    def _is_wanted(self, path: Path) -> bool:
        """Tells whether to copy a path. Other build folders are not, and git's are made anew."""
        if path.name == ".git":
            self._repositories.append(path.parent)
            return False
        if path in self._ignored and path.is_file() and path.stat().st_size > _LARGE:
            self._data.append(path)
            return False
        return not (path / "CMakeCache.txt").exists() or (path / "CMakeLists.txt").exists()


def _settable(kind: str) -> str:
    return "STRING" if kind == "UNINITIALIZED" else kind


def bracketed(text: str) -> str:
    """Spells any text as one argument for CMake."""
    signs = "=" * (1 + max(map(len, re.findall("=+", text)), default=0))
    return f"[{signs}[{text}]{signs}]"


def copy_git_folder(repository: Path, copy: Path) -> None:
    """Gives the copy of a repository a git folder of its own, which borrows the user's objects.

    A worktree or a submodule has a `.git` file that leads to a git folder elsewhere. Through that
    file, a build that runs git in a plain copy would change the user's repository.
    """
    answer = ask_git(repository, "rev-parse", "--git-common-dir", "--git-dir").splitlines()
    for folder in dict.fromkeys(repository / line for line in answer):
        _copy_without_objects(folder, copy / ".git")


def _copy_without_objects(folder: Path, copy: Path) -> None:
    git_folders = []  # The git folder of a submodule lies inside that of its repository.

    def left_out(current: str, names: list[str]) -> list[str]:
        paths = [Path(current, name) for name in names]
        special = [path.name for path in paths if not (path.is_file() or path.is_dir())]
        if "HEAD" not in names or {"objects", "commondir"}.isdisjoint(names):
            return special
        git_folders.append(Path(current))
        return [*special, *_NOT_COPIED]

    shutil.copytree(folder, copy, ignore=left_out, dirs_exist_ok=True)
    for original in (one for one in git_folders if (one / "objects").is_dir()):
        own = copy / original.relative_to(folder)
        (own / "objects" / "info").mkdir(parents=True, exist_ok=True)
        lender = os.fsencode((original / "objects").resolve())
        (own / "objects" / "info" / "alternates").write_bytes(lender + b"\n")
        for change in (("--unset-all", "core.worktree"), ("core.bare", "false")):
            ask_git(Path("/"), "config", "--file", str(own / "config"), *change)
