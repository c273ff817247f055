"""Keeping a thread, and every program that it starts, from writing outside one folder.

Landlock, in Linux 5.19 and later, enforces that without any privilege.
"""

import ctypes
import os
import struct
import sys
from pathlib import Path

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


def confine_this_thread(folder: Path) -> None:
    """Forbids writes outside the folder, for good. Without Landlock, it does nothing."""
    if not can_confine():
        return
    rights = _WRITE_FILE | _REMOVE_AND_MAKE | _MOVE
    if _version() > _FIRST_USABLE_VERSION:
        rights |= _TRUNCATE
    rules = _checked(_libc.syscall(_CREATE_RULESET, struct.pack("Q", rights), 8, 0))
    # Programs write to /dev/null and to terminals, and make their semaphores in /dev/shm.
    for path, allowed in ((folder, rights), ("/dev", _WRITE_FILE), ("/dev/shm", rights)):
        if Path(path).is_dir():
            handle = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", allowed, handle)
            _checked(_libc.syscall(_ADD_RULE, rules, _PATH_BENEATH, rule, 0))
            os.close(handle)
    _checked(_libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0))
    _checked(_libc.syscall(_RESTRICT_SELF, rules, 0))
    os.close(rules)


def _version() -> int:
    if sys.platform != "linux":
        return 0
    return int(_libc.syscall(_CREATE_RULESET, None, 0, _ASK_FOR_VERSION))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
