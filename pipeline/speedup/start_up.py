"""What the compiled code of a source does before `main`, and whether its turn can matter."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from doxtrend.pipeline.advice.unity.evidence import StartUp
from doxtrend.pipeline.speedup.assembly import Assembly, symbols_in
from doxtrend.pipeline.system.digests import digest

Key = TypeVar("Key", bound=Hashable)

_STARTS_THE_UNIT = re.compile(r"_GLOBAL__sub_I|.*__static_initialization_and|__cxx_global_var_init")
# Each unit with <iostream> makes sure of the streams, and the compiler merges that code.
_OF_EVERY_UNIT = re.compile(
    r"_ZNSt8ios_base4Init[CD]1Ev|.*__ioinit.*|__cxa_atexit|__dso_handle|_GLOBAL_OFFSET_TABLE_"
)
# This finds a local symbol, any other symbol, or a number that is not the size of a frame.
_MENTION = re.compile(r"\?|(?<![\w.%@])(?:_\w+|\w+(?=@))|\$-?\d+(?=,)(?!, \(?%rsp)")
# gcc passes two numbers from one function of the start-up to the next, which tests them.
_FLAGS_OF_STARTING = re.compile(r"(?:mov|cmp)l\s+\$(?:1|65535), (?:%e[sd]i|-\d+\(%rbp\))")
# These parts of the libraries handle memory, strings, containers and exceptions, and nothing else.
_WITHOUT_EFFECT = re.compile(
    r"_Z(?:n[wa]|d[la])\w+|mem(?:cpy|move|set|cmp|chr)|str(?:len|cmp)"
    r"|_ZNK?(?:St(?:7__cxx11|3__1)12basic_string|Sa|St8__detail)\w+"
    r"|_ZSt\d+_(?:Rb_tree|Hash_bytes)\w+"
    r"|__cxa_\w+|_Unwind_Resume|DW\.ref\.\w+|__gxx_personality_v0|_ZTI\w+|_ZTVN10__cxxabiv1\w+"
    r"|_ZSt\d+__throw_\w+|_ZSt9terminatev|__stack_chk_fail|__assert_fail|_Z\d+qt_assert\w+"
    r"|__libc_single_threaded"
    r"|_ZNK?\d+Q(?:String|ByteArray|RegularExpression|RegExp|Color)[\dCD]\w+"
    r"|_ZNK?\d+Q(?:ArrayData|ListData|HashData|MapDataBase)\d\w+"
)


class Summary(NamedTuple):
    """It is small enough to keep for all sources of a build."""

    has_any: bool
    reaches_out: bool  # Its code may use more than the objects that it sets up.
    objects: frozenset[str]  # It sets these up.
    defines: frozenset[str]  # These are all the strong symbols of the source.


def steps_of(assembly: Assembly) -> list[str]:
    """What that code calls and mentions, in order. A group has one function in place of several."""
    return [step for name in assembly.starting for step in _steps(assembly, name)]


def summary_of(assembly: Assembly) -> Summary:
    objects, pieces = set(), assembly.pieces
    reaches_out = not pieces.keys() >= set(assembly.starting)
    for user, name in _reached(assembly, assembly.starting, set()):
        if _OF_EVERY_UNIT.fullmatch(name) or _WITHOUT_EFFECT.fullmatch(name):
            continue
        if name in pieces and pieces[name].is_writable and _STARTS_THE_UNIT.match(user):
            objects.add(name)
        elif name not in pieces or pieces[name].is_writable:
            reaches_out = True
    has_any = bool(assembly.starting)
    return Summary(has_any, reaches_out, frozenset(objects), frozenset(assembly.strong))


def classify(
    summaries: Mapping[Key, Summary], assembly_of: Callable[[Key], Assembly]
) -> dict[Key, StartUp]:
    """`summaries` are those of the sources of a build, whichever program they go to."""
    used, found = _used_by_others(summaries, assembly_of), {}
    for key, own in summaries.items():
        if key in used:
            found[key] = StartUp.USED
        elif own.reaches_out:
            found[key] = StartUp.REACHES_OUT
        else:
            found[key] = StartUp.PRIVATE if own.has_any else StartUp.NOTHING
    return found


def _used_by_others(
    summaries: Mapping[Key, Summary], assembly_of: Callable[[Key], Assembly]
) -> set[Key]:
    """The sources with an object that the start-up of another may reach, through any calls."""
    definers, owners = defaultdict(list), defaultdict(list)
    for key, own in summaries.items():
        for name in own.defines:
            definers[name].append(key)
        for name in own.objects:
            owners[name].append(key)
    used: set[Key] = set()
    asked: set[str] = set()
    pending: dict[Key, set[str]] = defaultdict(set)
    seen: dict[Key, set[str]] = defaultdict(set)

    def follow(key: Key, *, is_its_own_start: bool) -> None:
        assembly = assembly_of(key)
        roots = assembly.starting if is_its_own_start else pending.pop(key)
        shared = assembly.strong | assembly.weak
        for _, name in _reached(assembly, roots, set() if is_its_own_start else seen[key]):
            is_local = name in assembly.pieces and name not in shared
            users = ([key] if name in summaries[key].objects else []) if is_local else owners[name]
            used.update(one for one in users if one != key or not is_its_own_start)
            if name not in assembly.pieces and name not in asked:
                asked.add(name)
                for other in definers[name]:
                    pending[other].add(name)

    for key, own in summaries.items():
        if own.reaches_out or own.objects:
            follow(key, is_its_own_start=True)
    while pending:
        follow(next(iter(pending)), is_its_own_start=False)
    return used


def _reached(assembly: Assembly, roots: Iterable[str], seen: set[str]) -> Iterator[tuple[str, str]]:
    """Yields each reference that starts at the roots, as the piece that has it and the symbol."""
    pending = [name for name in roots if name not in seen]
    seen.update(pending)
    while pending:
        user = pending.pop()
        for name in symbols_in(assembly.pieces[user]) if user in assembly.pieces else ():
            yield user, name
            if name not in seen:
                seen.add(name)
                pending.append(name)


def _steps(assembly: Assembly, name: str) -> Iterator[str]:
    if _OF_EVERY_UNIT.fullmatch(name):
        return
    if not (piece := assembly.pieces.get(name)):
        yield name
    elif _STARTS_THE_UNIT.match(name):
        own, text = iter(piece.locals), piece.text
        if "$65535" in text:
            text = _FLAGS_OF_STARTING.sub("", text, count=2)
        for mention in _MENTION.findall(text):
            if mention == "?":
                yield from _steps(assembly, next(own))
            elif not _OF_EVERY_UNIT.fullmatch(mention):
                yield mention
    else:
        yield _with_all_its_locals(assembly, name)


def _with_all_its_locals(assembly: Assembly, name: str) -> str:
    """This is the same for two symbols that differ only in local names."""
    texts, seen, pending = [], {name}, [name]
    while pending:
        piece = assembly.pieces[pending.pop()]
        texts.append(piece.text)
        new = [local for local in dict.fromkeys(piece.locals) if local not in seen]
        seen.update(new)
        pending += new
    return digest(*texts)
