"""Each rule keeps the include that the example in its docstring marks."""

import re

import pytest

from doxtrend.pipeline.advice.cuts.rules import RULES
from tests.support.examples import example_of
from tests.support.harness import program, write_files
from tests.support.in_memory import advice_in, advisor_of, release_of


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_the_example_of_a_rule(tmp_path, rule):
    files = example_of(rule.check)
    flags = files.pop("flags", "").strip()
    if installed := {name: files.pop(name) for name in list(files) if "installed/" in name}:
        flags = f"-isystem {write_files(tmp_path, installed)}/installed"
    commands = [f"{program('g++')} {flags} -c {name}" for name in files if flags and ".cpp" in name]
    advisor = advisor_of(release_of(tmp_path, files, commands))
    marked = [
        (path, number)
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), start=1)
        if line.endswith("// stays")
    ]
    includes = {(advisor.codebase.labels[i.includer], i.line): i for i in advisor.codebase.includes}
    judgement = advisor.planner.judge(includes[marked[0] if marked else ("a.cpp", None)])
    assert (judgement.rule, judgement.verdict) == (rule.name, rule.verdict)


MACROS = """#define API(type) extern type
#define OLD(why) __attribute__((deprecated(why)))
#define QUIET _Pragma("GCC diagnostic push")
#define FIRST __attribute__((constructor))
#define ENROL(name) Entry name##_entry(#name)
#define ENROL_ALL ENROL(png)
#define ADD(name) add(#name)
#define BIT(n) (1 << (n))
#define TIGHT _Pragma("pack(1)")
struct Entry {};
struct Plain { int x, y; };
struct Loud { Loud(int); };
extern int count;
"""
EFFECTS = {
    "static Entry entry;": "unknown",
    'static Entry entry("png");': "unknown",
    'namespace { const Entry entry{"png"}; }': "unknown",
    'static const bool is_added = add("png");': "unknown",
    "inline const bool is_added = [] { return true; }();": "unknown",
    "static const int place = ++count;": "unknown",
    "static const int places[] = {1, add()};": "unknown",
    "static Entry* only = new Entry;": "unknown",
    "static const int set = std::atexit(stop);": "unknown",
    "static const bool by_macro = ADD(png);": "unknown",
    "static const Loud loud = 1;": "unknown",
    "static Loud from_a_value(count);": "unknown",
    "struct Self { Self() { add(); } } self;": "unknown",
    "struct Holder { static inline int id = add(); };": "unknown",
    "int Entry::id = add();": "unknown",
    "template struct Registry<Entry>;": "unknown",
    '_Pragma("pack(2)")': "unknown",
    "TIGHT int after;": "unknown",
    "static const int mask = BIT(3) | LARGEST << 1;": "unused",
    "static const Plain origin = {0, 0};": "unused",
    "const int most = std::numeric_limits<int>::max();": "unused",
    "Loud make(Entry);": "unused",
    "ENROL(png);": "unknown",
    "ENROL_ALL;": "unknown",
    "FROM_A_LIBRARY(png)": "unknown",
    "[[gnu::constructor]] static void start() {}": "unknown",
    "[[acme::plugin]] void start();": "unknown",
    "FIRST static void start() {}": "unknown",
    "#pragma pack(push, 1)": "unknown",
    "#pragma STDC FP_CONTRACT OFF": "unknown",
    "#undef max": "unknown",
    "static const int size = sizeof(Entry);": "unused",
    "extern Entry entry;": "unused",
    "static Entry* last;": "unused",
    "API(int) png_size();": "unused",
    'OLD("no") void old();': "unused",
    "[[nodiscard]] __attribute__((nonnull(1), pure)) int size(int*);": "unused",
    'static_assert(true, "");': "unused",
    "#pragma pack(push, 1)\n#pragma pack(pop)": "unused",
    "#define TWICE 2\n#undef TWICE": "unused",
}


def test_a_header_may_be_there_for_what_it_does(tmp_path):
    files = {"macros.h": MACROS}
    for n, line in enumerate(EFFECTS):
        files[f"png{n}.h"] = f'#include "macros.h"\nstruct Png{n} {{}};\n{line}\n'
        files[f"main{n:02}.cpp"] = f'#include "png{n}.h"\nint main() {{}}\n'
    advice = advice_in(release_of(tmp_path, files))
    verdicts = [one.judgement.verdict for (path, _), one in advice.items() if "main" in path]
    assert dict(zip(EFFECTS, verdicts, strict=True)) == EFFECTS


def test_names_of_the_newest_library_have_the_standards_header(tmp_path):
    wanted = {"format": "format", "println": "print", "addressof": "memory", "out_ptr": "memory"}
    wanted |= {"ranges::contains": "algorithm", "pmr::monotonic_buffer_resource": "memory_resource"}
    files = {
        f"u{n}.cpp": f"#include <{header}>\nvoid run() {{ std::{name}(); }}\n"
        for n, (name, header) in enumerate(wanted.items())
    }
    reasons = [one.reason for one in advice_in(release_of(tmp_path, files)).values()]
    assert reasons == [f"needed: uses std::{name}" for name in wanted]


def test_iwyu_can_forbid_a_declaration_and_a_private_header(tmp_path):
    files = {
        "key.h": "namespace db { struct Key { int id; }; }\n",
        "find.h": '// IWYU pragma: no_forward_declare db::Key\n#include "key.h"\ndb::Key* find();\n',
        "bits.h": '// IWYU pragma: private, include "api.h"\nstruct Bits {};\n',
        "api.h": '#include "bits.h"\nint api();\n',
        "main.cpp": '#include "api.h"\nBits bits;\n',
    }
    reasons = [one.reason for one in advice_in(release_of(tmp_path, files)).values()]
    assert [re.sub(r"an IWYU pragma ", "", reason) for reason in reasons] == [
        "needed: says private",
        "needed: uses Key",
        "needed: uses Bits",
    ]


@pytest.mark.parametrize("rest", ["", "int other;\n"], ids=["alone", "with code"])
@pytest.mark.parametrize("place", ["code", "installed"])
def test_a_macro_may_switch_on_what_a_header_includes(tmp_path, place, rest):
    library = {
        "suite/all.hpp": '#include "main.hpp"\nint suite();\n',
        "suite/main.hpp": "int runner();\n#ifdef SUITE_MAIN\nint main() {}\n#endif\n",
    }
    write_files(tmp_path / place, library)
    files = {"main.cpp": f"#define SUITE_MAIN\n#include <suite/all.hpp>\n{rest}"}
    command = f"{program('g++')} -isystem {tmp_path / place} -c main.cpp"
    advice = advice_in(release_of(tmp_path, files, [command]))["main.cpp", "suite/all.hpp"]
    assert advice.reason == "needed: main.cpp defines SUITE_MAIN for it"
