"""An edit changes the tokens of a file by exactly the planned lines, as gcc reads them."""

import random
import subprocess

import pytest

from doxtrend.pipeline.advice.cuts.advisor import DECLARATION, INCLUDE, REMOVE, Edit
from doxtrend.pipeline.advice.cuts.editing import EditedFile
from doxtrend.pipeline.cpp.names import Declaration, Kind
from tests.support.harness import program, write_files

BEFORE = ["", "", "  ", "/* a */ ", "/* one\n two */ ", "\f", "/* é */\t"]
WITHIN = ["#include ", "# include ", "#include /* why */ ", "#include \\\n  ", "#include /*\n*/ "]
AFTER = [
    "",
    "",
    " // for detail/*.h",
    " /* why */",
    " /* a\n b */",
    " // more \\\nint hidden;",
    " ",
]
OTHERS = [
    "",
    "// a note",
    '/*\n#include "h0.h"\n*/',
    'auto text = R"(\n#include "h1.h"\n/*)";',
    'auto glob = "/*";',
    "int line = __LINE__;",
    "#define LONG \\\n 1",
    "namespace net { /* the\n network */\nint port = __LINE__;\n}",
    "namespace net {\n\nint host;\n}",
]
ADDED = [
    Edit("", INCLUDE, '#include "new.h"'),
    Edit("", DECLARATION, "", Declaration("Socket", Kind.CLASS, "net", (), "struct")),
]


def tokens(folder, text):
    """Each header leaves its name, so the includes show among the tokens."""
    (folder / "u.cpp").write_bytes(text)
    return subprocess.check_output([program("g++"), "-E", "-P", "-w", "u.cpp"], cwd=folder).split()


def without_new_lines(words):
    text = b" ".join([b"", *words, b""]).replace(b" new_h ", b" ", 1)
    alone = b" namespace net { struct Socket; } "
    return text.replace(alone if alone in text else b" struct Socket; ", b" ", 1).split()


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_only_the_planned_lines_change(tmp_path, end):
    pick = random.Random(end)
    write_files(tmp_path, {f"{name}.h": f"{name}_h\n" for name in ("h0", "h1", "h2", "new")})
    for _ in range(100):
        lines = [
            f'{pick.choice(BEFORE)}{pick.choice(WITHIN)}"h{n}.h"{pick.choice(AFTER)}'
            for n in range(3)
        ]
        for other in pick.choices(OTHERS, k=4):
            lines.insert(pick.randint(0, len(lines)), other)
        text = pick.choice(["", "\ufeff"]) + "\n".join(lines) + pick.choice(["", "\n"])
        old = text.replace("\n", end).encode()
        cut = pick.sample(range(3), pick.randint(1, 3))
        file = EditedFile(
            "u.cpp", old, [*(Edit("", REMOVE, f'#include "h{n}.h"') for n in cut), *ADDED]
        )

        gone = {f"h{n}_h".encode() for n in cut}
        wanted = [word for word in tokens(tmp_path, old) if word not in gone]
        subprocess.run(
            ["git", "apply"],
            input=file.diff("u.cpp"),
            cwd=tmp_path,
            capture_output=True,
            check=True,
        )
        assert (tmp_path / "u.cpp").read_bytes() == file.text
        numbered = tokens(tmp_path, file.text_with_old_numbers)
        assert {b"new_h", b"Socket;"} <= set(numbered), old
        assert without_new_lines(numbered) == wanted, old
        unnumbered = without_new_lines(tokens(tmp_path, file.text))
        assert [w for w in unnumbered if not w[:1].isdigit()] == [
            w for w in wanted if not w[:1].isdigit()
        ]
