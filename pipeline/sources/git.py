"""Releases in a git repository, read from a bare mirror without a checkout."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import IO, cast
from urllib.parse import unquote

from doxtrend.pipeline.disk import remove
from doxtrend.pipeline.errors import DoxtrendError
from doxtrend.pipeline.sources.limits import check_file_count
from doxtrend.pipeline.sources.tree import HEAD_BYTES, Entry, Member, Stamp

_URL = re.compile(r"^[a-z][a-z0-9+.-]*://|^[\w.-]+@[\w.-]+:", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=://)([^/\s]*)@")
_QUERY = re.compile(r"(://[^\s?']*)\?[^\s']*")
_FETCH_SECONDS = 3600
_USUAL_BYTES = 2**24


class GitError(DoxtrendError):
    pass


def is_url(location: str) -> bool:
    return bool(_URL.match(location))


def redacted(text: str) -> str:
    """The text with every URL in it cleared of its user, password and query."""
    return _QUERY.sub(r"\1", _CREDENTIALS.sub("", text))


@dataclass(frozen=True)
class Mirror:
    """The URL is given to each fetch and is never written into the mirror."""

    path: Path
    url: str = field(repr=False)

    @property
    def is_ready(self) -> bool:
        return (self.path / "ready").exists()

    def fetch(self, *revisions: str) -> None:
        """Fetch every branch and tag, or only the tip of the given refs. Needs a lock."""
        if not self.is_ready:
            remove(self.path)
            self.path.mkdir(parents=True)
            self.git("init", "--quiet", "--bare", "--template=")
            (self.path / "ready").touch()
        for leftover in self.path.rglob("*.lock"):  # From a fetch that was killed.
            leftover.unlink()
        wanted = revisions or ("refs/heads/*", "refs/tags/*")
        options = ("--depth=1",) if revisions else ("--prune",)
        specs = [f"+{revision}:{revision}" for revision in wanted]
        self.git("fetch", "--quiet", "--no-write-fetch-head", *options, "--", self.url, *specs)

    def branch(self, name: str | None) -> str:
        """The full name of a branch or tag. The default is gh-pages, else the remote's HEAD."""
        refs = self._refs()
        for ref in (f"refs/heads/{name or 'gh-pages'}", f"refs/tags/{name}", name):
            if ref in refs:
                return ref
        if name in (None, "HEAD"):
            head = re.match(
                rb"ref: (\S+)", self.git("ls-remote", "--symref", "--", self.url, "HEAD")
            )
            if head and os.fsdecode(head[1]) in refs:
                return os.fsdecode(head[1])
        raise GitError(f"{redacted(self.url)} has no branch or tag {name or 'gh-pages'}")

    def tags(self, pattern: str) -> dict[str, str]:
        tags = {ref.removeprefix("refs/tags/"): ref for ref in self._refs() if "refs/tags/" in ref}
        return {name: ref for name, ref in tags.items() if fnmatchcase(name, pattern)}

    def tree(self, ref: str, subfolder: str | None) -> "GitTree | None":
        folder = (subfolder or "").removeprefix("./").strip("/")
        answer = self.git("cat-file", "--batch-check", given=os.fsencode(f"{ref}:{folder}\n"))
        fields = os.fsdecode(answer).split()
        return GitTree(self, fields[0], ref) if fields[1] == "tree" else None

    def git(self, *arguments: str, given: bytes = b"") -> bytes:
        with self.start(*arguments) as process:
            try:
                output, errors = process.communicate(given, timeout=_FETCH_SECONDS)
            except subprocess.TimeoutExpired:
                raise GitError(f"git got no answer from {redacted(self.url)}") from None
        if process.returncode:
            raise GitError(f"git cannot read {redacted(self.url)}: {self._first_line(errors)}")
        return output

    @contextmanager
    def start(self, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        command = ["git", f"--git-dir={self.path}", "-c", "gc.autoDetach=false", *arguments]
        try:
            # A session of its own has no terminal, so that ssh cannot prompt either.
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=_environment(),
                start_new_session=True,
            )
        except FileNotFoundError:
            raise GitError("git sources need the git program, which is not on the PATH") from None
        with process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, 15)

    def _refs(self) -> list[str]:
        return os.fsdecode(self.git("for-each-ref", "--format=%(refname)")).splitlines()

    def _first_line(self, errors: bytes) -> str:
        line = redacted(
            next(iter(errors.decode(errors="replace").strip().splitlines()), "it failed")
        )
        for credentials in _CREDENTIALS.findall(self.url):
            secret = credentials.split(":", 1)[-1]
            for spelling in {secret, unquote(secret)} - {"", "git"}:
                line = line.replace(spelling, "***")
        return line.removeprefix("fatal: ")


def _environment() -> dict[str, str]:
    # A git hook that calls doxtrend would otherwise pass on its own repository.
    inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE")
    return {
        "GIT_HTTP_LOW_SPEED_LIMIT": "1",
        "GIT_HTTP_LOW_SPEED_TIME": "60",
        **{name: value for name, value in os.environ.items() if name not in inherited},
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_ASKPASS": "",
        "SSH_ASKPASS_REQUIRE": "never",
        "GCM_INTERACTIVE": "never",
    }


@dataclass(frozen=True)
class GitTree:
    mirror: Mirror
    tree_id: str
    ref: str

    def members(self) -> Iterator[Member]:
        rows = self._list("-r", "-l")
        check_file_count(len(rows))
        with self.mirror.start("cat-file", "--batch") as reader:
            for (mode, kind, object_id, size), name in rows:
                if mode == "120000":
                    yield Member(name, 0, None)
                elif kind == "blob":
                    yield Member(name, int(size), partial(_read_blob, reader, object_id))

    def stamp(self) -> Stamp:
        return Stamp(self.tree_id, 0, _USUAL_BYTES)

    def entries(self) -> list[Entry]:
        return [
            Entry(name, folder=replace(self, tree_id=object_id) if kind == "tree" else None)
            for (mode, kind, object_id), name in self._list()
            if mode != "120000"
        ]

    def head(self, name: str) -> bytes:
        with self.mirror.start("cat-file", "blob", f"{self.tree_id}:{name}") as process:
            return cast(IO[bytes], process.stdout).read(HEAD_BYTES)

    @contextmanager
    def fetched_again(self) -> Iterator["GitTree"]:
        """The same tree from a temporary mirror, for a machine that cannot see the home."""
        with tempfile.TemporaryDirectory(prefix="doxtrend-") as folder:
            mirror = Mirror(Path(folder) / "mirror", self.mirror.url)
            mirror.fetch(self.ref)
            yield replace(self, mirror=mirror)

    def _list(self, *options: str) -> list[tuple[list[str], str]]:
        output = os.fsdecode(self.mirror.git("ls-tree", "-z", *options, self.tree_id))
        rows = (row.split("\t", 1) for row in output.split("\0") if row)
        return [(facts.split(), name) for facts, name in rows if "/." not in f"/{name}"]


def _read_blob(reader: subprocess.Popen[bytes], object_id: str) -> bytes:
    requests, answers = cast(IO[bytes], reader.stdin), cast(IO[bytes], reader.stdout)
    requests.write(f"{object_id}\n".encode())
    requests.flush()
    header = answers.readline().split()
    if len(header) != 3:
        raise GitError(f"the mirror lacks the object {object_id}. Delete mirrors/ in the home")
    return answers.read(int(header[2]) + 1)[:-1]
