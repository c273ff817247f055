"""Small projects through real Doxygen."""

from sample.regenerate import document
from tests.support.harness import program, write_files


def documented(folder, files, age="OLD", name="1.0", **settings):
    """Returns the folder of the output. `age` chooses Doxygen 1.9 or 1.18."""
    doxygen = program("doxygen", f"DOXTREND_{age}_DOXYGEN")
    code = write_files(folder / f"code-{name}", files)
    usual = {"INPUT": ".", "INCLUDE_PATH": ".", "STRIP_FROM_PATH": ".", "WARNINGS": "NO"}
    document(code, folder / "docs" / name, doxygen, **usual | settings)
    return folder / "docs" / name
