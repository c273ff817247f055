"""Running a program that can write only below one folder: `python confining.py FOLDER PROGRAM...`.

Landlock, in Linux 5.13 and later, enforces that without any privilege, for all of the program's
descendants too. This file is run as a script, and so imports nothing of doxtrend.
"""

import ctypes
import os
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # The numbers of the system calls.
_ASK_FOR_VERSION = _PATH_BENEATH = 1
_NO_NEW_PRIVILEGES = 38
_WRITE_FILE = 1 << 1
_REMOVE_AND_MAKE = 0b1_1111_1111 << 4  # These nine rights cover each kind of file.
_MOVE, _TRUNCATE = 1 << 13, 1 << 14
_FIRST_USABLE_VERSION = 2  # The first version forbids every move between folders.

_libc = ctypes.CDLL(None, use_errno=True)


def can_confine() -> bool:
    return _version() >= _FIRST_USABLE_VERSION


def confined(line: list[str], folder: str) -> list[str]:
    """The command line that runs `line` so, or `line` itself where the system cannot."""
    return [sys.executable, "-I", "-S", __file__, folder, *line] if can_confine() else line


def _version() -> int:
    if sys.platform != "linux":
        return 0
    return int(_libc.syscall(_CREATE_RULESET, None, 0, _ASK_FOR_VERSION))


def _confine(folder: str) -> None:
    rights = _WRITE_FILE | _REMOVE_AND_MAKE | _MOVE
    if _version() > _FIRST_USABLE_VERSION:
        rights |= _TRUNCATE
    rules = _checked(_libc.syscall(_CREATE_RULESET, struct.pack("Q", rights), 8, 0))
    # Programs write to /dev/null and to terminals, and make their semaphores in /dev/shm.
    for path, allowed in ((folder, rights), ("/dev", _WRITE_FILE), ("/dev/shm", rights)):
        if os.path.isdir(path):  # noqa: PTH112
            rule = struct.pack("=Qi", allowed, os.open(path, os.O_PATH))
            _checked(_libc.syscall(_ADD_RULE, rules, _PATH_BENEATH, rule, 0))
    _checked(_libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0))
    _checked(_libc.syscall(_RESTRICT_SELF, rules, 0))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


if __name__ == "__main__":
    _confine(sys.argv[1])
    os.execvp(sys.argv[2], sys.argv[2:])
