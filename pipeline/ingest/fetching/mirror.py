"""A bare mirror of a git repository. It has only the history and the files that were needed."""

import json
import os
import subprocess
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple, cast
from urllib.parse import unquote, urlsplit

from filelock import FileLock

from doxtrend.pipeline.ingest.fetching.local_git import ask_git, git_environment
from doxtrend.pipeline.model.limits import MAX_FILE_BYTES
from doxtrend.pipeline.model.tree import TooLargeError
from doxtrend.pipeline.system.disk import remove
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.system.urls import is_url, redacted, scheme_of, without_secrets_of

PINNED = "refs/doxtrend/"  # Followed by its id, this names a commit that no branch or tag names.

_FETCH_SECONDS = 3600
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
# A local repository gives single files only with these settings, and a partial clone has only some.
_LOCAL_SERVER = (
    "git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack"
)
_SHA_256_DIGITS = 64
_ALL_HISTORY = "--depth=2147483647"  # Unlike --unshallow, this suits a whole repository too.
_CHUNK_BYTES = 2**24
_WHOLE = "whole"  # A file that marks the mirror of a server that gives all or nothing.


class GitError(DoxtrendError):
    pass


class Refs(NamedTuple):
    objects: dict[str, str]  # By the full name of the ref.
    head: str | None


@dataclass(frozen=True)
class Mirror:
    """A bare repository. Its URL, which may hold credentials, is never written to disk."""

    path: Path
    url: str = field(repr=False)
    is_borrowed: bool = False  # The repository is the user's own, and is only read.
    lender: Path | None = None  # The mirror reads the objects of this git folder as its own.

    @classmethod
    def of_checkout(cls, checkout: Path, commit: str, scratch: Path) -> "Mirror":
        """Makes an empty mirror that reads a checkout's objects, and ignores its git settings."""
        mirror = cls(scratch, str(checkout), is_borrowed=True)
        mirror.create_for(commit)
        return mirror

    @property
    def local_origin(self) -> Path | None:
        """The folder of a repository that is on this machine."""
        if scheme_of(self.url) == "file":
            return Path(unquote(urlsplit(self.url).path))
        return None if is_url(self.url) else Path(self.url)

    @property
    def is_shallow(self) -> bool:
        return self._shallow_file.exists()

    def borrowing(self) -> "Mirror | None":
        """The same mirror, reading its origin's objects in place, if that is on this machine."""
        folder = self.local_origin
        lender = folder and ask_git(folder, "rev-parse", "--git-common-dir").removesuffix("\n")
        return (
            replace(self, is_borrowed=True, lender=folder / lender) if folder and lender else None
        )

    def shallow_commits(self) -> list[str]:
        return self._shallow_file.read_text(encoding="ascii").split() if self.is_shallow else []

    def is_root_cut_off(self, commit: str) -> bool:
        """Whether the commit has parents that a shallow clone lacks."""
        if not self.is_shallow:
            return False
        return b"\nparent " in self.git("cat-file", "commit", commit).partition(b"\n\n")[0]

    def remote_refs(self) -> Refs:
        objects, head = {}, None
        listing = self.git("ls-remote", "--symref", "--", "origin", needs_mirror=False)
        for line in os.fsdecode(listing).splitlines():
            target, name = line.split("\t", 1)
            if not target.startswith("ref: "):
                objects[name] = target
            elif name == "HEAD":
                head = target.removeprefix("ref: ")
        return Refs({n: target for n, target in objects.items() if not n.endswith("^{}")}, head)

    def lacking(self, refs: dict[str, str]) -> dict[str, str]:
        """Returns the refs that the mirror lacks, or has at another commit than the remote."""
        if not self._is_ready:
            return refs
        here = self._own_refs()
        return {name: target for name, target in refs.items() if here.get(name) != target}

    def fetch(self, refs: dict[str, str], *, with_history: bool = False) -> None:
        """The commits of each ref, without the contents of files where the server allows."""
        if not (lacking := self.lacking(refs)):
            return
        with self._exclusively():
            if not self._is_ready:
                self.create_for(min(refs.values()))
            self._make_room_for(lacking)
            try:
                self._fetch(*self._economies(with_history), given=_specs(lacking))
            except GitError as error:
                if "shallow" not in str(error):  # A plain web server cannot cut the history.
                    raise
                # git now takes the mirror for partial, and would ask such a server without end.
                self.create_for(min(refs.values()))
                (self.path / _WHOLE).touch()
                self._fetch(*self._economies(with_history), given=_specs(refs))
            # git can refuse a ref with only a warning. One that moved meanwhile is no failure.
            if (left := self.lacking(lacking)) and (now := self.remote_refs().objects):
                for name in (name for name, target in left.items() if now.get(name) == target):
                    raise GitError(f"git did not fetch {name} from {redacted(self.url)}")

    def fetch_history(self) -> None:
        """Fetches all commits before those that it has, again without the contents of files."""
        with self._exclusively():  # Of several workers, the first fetches for all.
            if self.is_shallow and not (self.path / _WHOLE).exists():
                refs = dict(self._own_refs().items() & self.remote_refs().objects.items())
                if refs:
                    self._fetch(_ALL_HISTORY, "--filter=blob:none", given=_specs(refs))

    def pin(self, *commits: str) -> None:
        """Gives commits a ref, so that git keeps them even once no branch has them."""
        if lacking := self.lacking({PINNED + commit: commit for commit in commits}):
            updates = "".join(f"update {ref} {commit}\n" for ref, commit in lacking.items())
            with self._exclusively():
                self.git("update-ref", "--stdin", given=updates.encode())

    def fetch_contents(self, tree: str, blobs: Iterable[str]) -> None:
        """Fetches those of these blobs of the tree that it lacks."""
        if not self.is_borrowed:
            with self._exclusively():
                listing = self.git("rev-list", "--objects", "--missing=print", "--quiet", tree)
                self._fetch_blobs({line[1:] for line in listing.decode().split()} & set(blobs))

    def fetch_any_contents(self, blobs: set[str]) -> None:
        """Does the same for blobs of any commit."""
        if blobs and not self.is_borrowed:
            with self._exclusively():
                every = ("--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
                self._fetch_blobs(blobs.difference(self.git("cat-file", *every).decode().split()))

    def _fetch_blobs(self, blobs: set[str]) -> None:
        """Fetches blobs in one request, where git by itself would make one for each."""
        if blobs:
            self._fetch("--filter=blob:none", given="\n".join(blobs).encode(), haves=False)

    def git(self, *arguments: str, given: bytes = b"", needs_mirror: bool = True) -> bytes:
        with self.start(*arguments, needs_mirror=needs_mirror) as process:
            try:
                output, errors = process.communicate(given, timeout=_FETCH_SECONDS)
            except subprocess.TimeoutExpired:
                raise GitError(f"git got no answer from {redacted(self.url)}") from None
        if process.returncode:
            reason = without_secrets_of(self.url, _reason_in(errors.decode(errors="replace")))
            raise GitError(f"git cannot read {redacted(self.url)}: {reason}")
        return output

    def text(self, *arguments: str, given: bytes = b"") -> str:
        """Runs git as `git` does, and decodes its output as file names are decoded."""
        return os.fsdecode(self.git(*arguments, given=given))

    @contextmanager
    def start(
        self, *arguments: str, needs_mirror: bool = True, given: IO[bytes] | None = None
    ) -> Iterator[subprocess.Popen[bytes]]:
        configuration = {"remote.origin.url": self.url, "gc.autoDetach": "false"}
        if not is_url(self.url) or scheme_of(self.url) == "file":
            configuration["remote.origin.uploadpack"] = _LOCAL_SERVER
        place = self.path if needs_mirror else Path(os.devnull)
        environment = git_environment({} if self.is_borrowed else configuration)
        if self.lender:  # Git takes the path in quotes, in which a colon separates nothing.
            objects = json.dumps(str(self.lender / "objects"), ensure_ascii=False)
            environment["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = objects
            environment["GIT_SHALLOW_FILE"] = str(self.lender / "shallow")
        try:
            # A session of its own has no terminal, so that ssh cannot prompt either.
            process = subprocess.Popen(
                ["git", f"--git-dir={place}", *arguments],
                stdin=given or subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment,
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

    @property
    def _shallow_file(self) -> Path:
        return (self.lender or self.path) / "shallow"

    @property
    def _is_ready(self) -> bool:
        return (self.path / "ready").exists()

    def _economies(self, with_history: bool) -> tuple[str, ...]:
        if (self.path / _WHOLE).exists():
            return ("--update-shallow",)
        return _ALL_HISTORY if with_history else "--depth=1", "--filter=blob:none"

    def _own_refs(self) -> dict[str, str]:
        listing = self.git("for-each-ref", "--format=%(refname) %(objectname)")
        return dict(line.split(" ") for line in os.fsdecode(listing).split("\n") if line)

    def _make_room_for(self, refs: Collection[str]) -> None:
        """Deletes refs that block new ones, as release/1.3 blocks release/1.3/final."""
        folders = {str(folder) for name in refs for folder in PurePosixPath(name).parents}
        self._remove_stale_locks()
        for name in self._own_refs():
            if name in folders or any(str(f) in refs for f in PurePosixPath(name).parents):
                self.git("update-ref", "-d", name)

    def _remove_stale_locks(self) -> None:
        for leftover in self.path.rglob("*.lock"):  # From a fetch that was killed.
            leftover.unlink()

    def create_for(self, commit: str) -> None:
        """Makes the mirror anew, with the hash algorithm of this commit id."""
        is_sha_256 = len(commit) == _SHA_256_DIGITS
        object_format = "sha256" if is_sha_256 else "sha1"
        remove(self.path)
        self.path.mkdir()
        self.git("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
        (self.path / "ready").touch()

    def _fetch(self, *options: str, given: bytes, haves: bool = True) -> None:
        self._remove_stale_locks()
        negotiation = () if haves else ("-c", "fetch.negotiationAlgorithm=noop")
        self.git(*negotiation, *_FETCH, *options, "--stdin", "origin", given=given)

    def _exclusively(self) -> FileLock:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(self.path.with_suffix(".lock"))


def read_blob(reader: subprocess.Popen[bytes], object_id: str) -> bytes:
    """Reads a blob through a running `git cat-file --batch`."""
    requests = cast(IO[bytes], reader.stdin)
    requests.write(f"{object_id}\n".encode())
    requests.flush()
    return next_blob(reader, object_id)


def next_blob(reader: subprocess.Popen[bytes], object_id: str) -> bytes:
    """Takes the answer to a request that the reader already has."""
    answers = cast(IO[bytes], reader.stdout)
    header = answers.readline().split()
    if len(header) != 3:
        raise GitError(
            f"git lacks the object {object_id}. If the source is a partial clone, fetch its files."
            " Otherwise delete mirrors/ in the home"
        )
    left = int(header[2]) + 1
    if left <= MAX_FILE_BYTES:
        return answers.read(left)[:-1]
    while left and (chunk := answers.read(min(left, _CHUNK_BYTES))):
        left -= len(chunk)
    raise TooLargeError


def _reason_in(messages: str) -> str:
    if "promisor remote" in messages or "lazy fetching" in messages:
        return (
            "it is a partial clone, and lacks the contents of files. Name the repository that it"
            " was cloned from, or a whole clone"
        )
    lines = [line.removeprefix("remote: ").strip() for line in messages.strip().splitlines()]
    errors = (line for line in lines if not line.startswith("warning"))
    return next(errors, lines[0] if lines else "it failed").removeprefix("fatal: ")


def _specs(refs: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"+{name.removeprefix(PINNED)}:{name}\n" for name in refs))
