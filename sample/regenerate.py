"""Regenerates the archives behind `doxtrend demo`: `make sample`. Needs Doxygen and git.

kestrel/ is release 1.0 of the sample library. Each file in releases/ is the patch to the next
release, and starts with its part of the story.
"""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

_HERE = Path(__file__).parent
_ARCHIVES = _HERE.parent / "pipeline" / "sample"
_FIRST = "1.0"
_DOXYFILE = {
    "PROJECT_NAME": "kestrel",
    "INPUT": "include src",
    "RECURSIVE": "YES",
    "EXTRACT_ALL": "YES",
    "SOURCE_BROWSER": "YES",
    "INCLUDE_PATH": "include",
    "HAVE_DOT": "NO",
    "GENERATE_LATEX": "NO",
    "SEARCHENGINE": "NO",
    "QUIET": "YES",
}


def releases() -> list[str]:
    return [_FIRST, *sorted(patch.stem for patch in (_HERE / "releases").glob("*.patch"))]


def check_out(release: str, folder: Path) -> None:
    shutil.copytree(_HERE / "kestrel", folder)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    for step in releases()[1 : releases().index(release) + 1]:
        patch = (_HERE / "releases" / f"{step}.patch").absolute()
        subprocess.run(["git", "apply", patch], cwd=folder, check=True)


def document(sources: Path, output: Path, doxygen: str = "doxygen", **settings: str) -> None:
    output.mkdir(parents=True, exist_ok=True)
    values = {**_DOXYFILE, "OUTPUT_DIRECTORY": f'"{output}"', **settings}
    doxyfile = "".join(f"{name} = {value}\n" for name, value in values.items())
    subprocess.run([doxygen, "-"], input=doxyfile.encode(), cwd=sources, check=True)


def _pack(site: Path, archive: Path) -> None:
    """Only the pages that Doxygen wrote from the library, without its scripts and images."""
    with tarfile.open(archive, "w:xz") as packed:
        for page in sorted(site.glob("*.html")):
            entry = tarfile.TarInfo(f"html/{page.name}")
            entry.size = page.stat().st_size
            with page.open("rb") as file:
                packed.addfile(entry, file)


def main() -> None:
    for release in releases():
        with tempfile.TemporaryDirectory() as folder:
            sources, output = Path(folder, "kestrel"), Path(folder, "output")
            check_out(release, sources)
            document(sources, output, PROJECT_NUMBER=release)
            _pack(output / "html", _ARCHIVES / f"{release}.tar.xz")


if __name__ == "__main__":
    main()
