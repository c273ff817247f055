"""The scanner of names: a line of C++, and its answer."""

import random

import pytest

from doxtrend.pipeline.cpp.directives import directives_in
from doxtrend.pipeline.cpp.lexing import as_utf_8, without_comments
from doxtrend.pipeline.cpp.name_scanner import scan_names
from doxtrend.pipeline.cpp.names import Kind, Use
from doxtrend.pipeline.cpp.stored_names import names_from_json, names_to_json


def scanned(text):
    code = without_comments(as_utf_8(text.encode()))
    return scan_names(code, directives_in(code))


DECLARATIONS = [
    ("struct X { int id; };", Kind.CLASS, ""),
    ("namespace a::b { class API X final : Base {}; }", Kind.CLASS, "a::b"),
    ("template <class T> struct X;", Kind.FORWARD, ""),
    ("using X = int;", Kind.ALIAS, ""),
    ("typedef void (*X)(int);", Kind.ALIAS, ""),
    ('extern "C" { int X(void); }', Kind.FUNCTION, ""),
    ("enum Colour { X, Y };", Kind.VALUE, ""),
    ("enum class Colour { X };", Kind.MEMBER, "Colour"),
    ("#define X(a) (a)", Kind.MACRO, ""),
    ("namespace X {}", Kind.NAMESPACE, ""),
    ("struct Layer { void X() const; };", Kind.MEMBER, "Layer"),
    ("struct Layer { using X = int; };", Kind.MEMBER_ALIAS, "Layer"),
    ("typedef int (WINAPI *X)(int);", Kind.ALIAS, ""),
    ("typedef Result (*X)(int);", Kind.ALIAS, ""),
    ("Result X(*other);", Kind.FUNCTION, ""),
    ("MUP_NAMESPACE_START int X(); }", Kind.FUNCTION, ""),
]
USES = [
    ("X make();", {Use.BY_VALUE}),
    ("typedef X (*make)();", {Use.BY_VALUE}),
    ("X* find();", {Use.BY_POINTER}),
    ("auto find() -> X*;", {Use.BY_POINTER}),
    ("auto make() -> X;", {Use.BY_VALUE}),
    ("void show(const X& x);", {Use.BY_POINTER}),
    ("struct Dense : public X {};", {Use.BASE, Use.BY_VALUE}),
    ("void run() { X(); }", {Use.IN_BODY, Use.CALLED}),
    ("void run() { layer->X; }", {Use.ACCESSED}),
    ("void run(X* x) {}", {Use.BY_POINTER, Use.HANDLED}),
    ("#if X\n#endif", {Use.TESTED}),
    ('#if X\n#endif\n#include "a.h"', {Use.TESTED, Use.TESTED_EARLY}),
    ('const char* text = "X"; // X', set()),
    ('auto text = R"(" X ")";', set()),
]


@pytest.mark.parametrize(("line", "kind", "scope"), DECLARATIONS)
def test_what_a_line_declares(line, kind, scope):
    assert [(d.kind, d.scope) for d in scanned(line).declarations if d.name == "X"] == [
        (kind, scope)
    ]


@pytest.mark.parametrize(
    "line",
    [
        "X::~X() {}",
        "template <class T> X<T>::~X() {}",
        "Layer::operator X&() { return x; }",
        "Layer::operator bool() const { return true; }",
        "int f(int a, UINT *X) { return a; }",
        "int f(UINT *X);",
        "typedef X (*compare)(int);",
        "extern X (&table)[3];",
        "auto f() -> X;",
        "auto f() -> X { return {}; }",
        "auto f() noexcept -> other::X = delete;",
        "template <class T> void f() requires X {}",
    ],
)
def test_what_only_looks_like_a_name_or_an_operator_of_its_own(line):
    assert not [d for d in scanned(line).declarations if d.name == "X" or d.head]


@pytest.mark.parametrize(("line", "uses"), USES)
def test_how_a_line_uses_a_name(line, uses):
    assert {use for use in Use if "X" in scanned(line).of(use)} == uses


def test_the_store_keeps_every_name():
    names = scanned("\n".join(case[0] for case in [*DECLARATIONS, *USES]))
    stored = names_to_json(names)
    assert names_to_json(names_from_json(stored)) == stored
    assert [d[:3] for d in names_from_json(stored).declarations] == [
        d[:3] for d in names.declarations
    ]


@pytest.mark.parametrize(
    ("inside", "is_guarded"),
    [("#define A_H 1", True), ("#define A_H 0", False), ("#define B_H 1", False), ("", False)],
)
def test_a_guard_may_test_the_value_of_its_macro(inside, is_guarded):
    assert scanned(f"#if ! A_H\n{inside}\nint a;\n#endif\n").is_guarded == is_guarded


def test_braces_that_do_not_match_are_not_understood():
    assert not scanned("struct X { int a;").is_understood
    assert not scanned("QT_BEGIN_NAMESPACE int a(); QT_END_NAMESPACE }").is_understood


def test_no_jumble_of_tokens_raises_an_error():
    pick = random.Random(1)
    words = (
        "{ } { } ( ) ; ; < > [[ ]] , : :: = * & ~ \" ' X y MACRO std:: struct enum class typedef"
    )
    words += ' using namespace template operator extern friend inline \x011\x02 \n#if \n#else R"('
    pieces = [*words.split(" "), '\n#include "a.h"\n', "\n#endif\n", "\n#define "]
    results = [
        scanned(" ".join(pick.choices(pieces, k=pick.randint(1, 14)))) for _ in range(20_000)
    ]
    assert sum(bool(names and names.declarations) for names in results) > 1_000
    assert scanned("void f(){\x011\x02}").is_understood
