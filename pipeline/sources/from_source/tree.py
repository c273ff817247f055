"""A release of source code, which turns into Doxygen's XML when it is opened."""

import html
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from doxtrend.pipeline.compile_commands import Command, read_compile_commands
from doxtrend.pipeline.config.path_patterns import within_scope
from doxtrend.pipeline.config.settings import Project
from doxtrend.pipeline.model.tree import BuildFacts, Member, Stamp, Tree
from doxtrend.pipeline.sources.from_source.build import Build, fit_build, stamp_of_generated
from doxtrend.pipeline.sources.from_source.code import (
    CodeFile,
    guess_include_roots,
    read_code_files,
)
from doxtrend.pipeline.sources.from_source.doxygen import doxyfile, run_doxygen, write_directives
from doxtrend.pipeline.sources.search import Search
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.errors import InputError
from doxtrend.pipeline.system.urls import local_path

_SETTINGS = {"include", "exclude", "include_paths", "defines", "doxyfile"}
_LOCATION = re.compile(r'<location file="([^"]*)"\s*/>\s*</compounddef>')
_WORTH_A_WORKER = 2**23


def documented(releases: Mapping[str, Tree], search: Search) -> dict[str, Tree]:
    file = search.source.compile_commands
    commands = read_compile_commands(local_path(file, search.home.root)) if file else []
    build = digest(commands, stamp_of_generated(commands))
    return {
        name: SourceCode(tree, search.project, tuple(commands), build)
        for name, tree in releases.items()
    }


@dataclass(frozen=True)
class SourceCode(Tree):
    code: Tree
    project: Project
    commands: tuple[Command, ...]
    build_digest: str

    def members(self) -> Iterator[Member]:
        with self.opened(sees_home=True) as output:
            yield from output.members()

    def stamp(self) -> Stamp:
        stamp = self.code.stamp()
        return stamp._replace(size=max(stamp.size, _WORTH_A_WORKER // 2))

    def recipe(self) -> object:
        return self.project.model_dump(include=_SETTINGS), self.build_digest

    @contextmanager
    def opened(self, *, sees_home: bool) -> Iterator[Tree]:
        project = self.project
        with self.code.opened(sees_home=sees_home) as code:
            files = read_code_files(code, partial(within_scope, project))
            facts = code.build_facts()
        if not files:
            raise InputError("it has no C or C++ file within the settings `include` and `exclude`")
        if self.commands:
            build = fit_build(list(self.commands), files)
        else:
            build = Build([] if project.include_paths else guess_include_roots(files), [])
        files |= {path: build.generated[path] for path in within_scope(project, build.generated)}
        defines = [*build.defines, *project.defines]
        configuration = doxyfile(
            list(files), [*project.include_paths, *build.include_paths], defines, project.doxyfile
        )
        facts = facts._replace(
            units=build.units,
            has_compiler_macros=True,
            defines=tuple(defines),
            include_paths=(*project.include_paths, *build.include_paths * build.is_order_known),
            likely_include_paths=tuple(build.include_paths),
        )
        with tempfile.TemporaryDirectory(prefix="doxtrend-") as scratch:
            folder = Path(scratch).resolve() / "code"
            write_directives(files, folder)
            xml = run_doxygen(configuration, folder, project.doxygen_timeout_seconds)
            yield _Output(xml, files, facts)


@dataclass(frozen=True)
class _Output(Tree):
    """Doxygen saw no code, so each file's listing is added to its XML from the real text."""

    folder: Path
    files: dict[str, CodeFile]
    facts: BuildFacts

    def members(self) -> Iterator[Member]:
        for path in sorted(self.folder.glob("*.xml")):
            yield Member(path.name, 0, partial(self._with_listing, path))

    def stamp(self) -> Stamp:
        return Stamp("", 0, 0)

    def build_facts(self) -> BuildFacts:
        return self.facts

    def _with_listing(self, path: Path) -> bytes:
        xml = path.read_text(encoding="utf-8", errors="replace")
        location = _LOCATION.search(xml, max(xml.rfind("<location "), 0))
        if location and (file := self.files.get(html.unescape(location[1]))):
            text = html.escape(file.text.decode(), quote=False).removesuffix("\n")
            lines = enumerate(text.split("\n") if file.text else (), start=1)
            listing = "".join(f'<codeline lineno="{n}">{line}</codeline>' for n, line in lines)
            head, tail = xml[: location.start()], xml[location.start() :]
            xml = f"{head}<programlisting>{listing}</programlisting>{tail}"
        return xml.encode()
