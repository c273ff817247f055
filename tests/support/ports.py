"""Ports for servers that bind them a while later, in another process.

A port that the system picks will not do: once released, it may be picked again, or go to any
outgoing connection. So these come from below the system's range, and are held by a file lock.
"""

import fcntl
import os
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

PORTS = range(20_000, 32_768)
_unused = iter(PORTS)
# Never closed: each locked byte keeps its port from other test processes until this one ends.
_claims = os.open(
    Path(tempfile.gettempdir(), f"doxtrend-test-ports-{os.getuid()}"), os.O_CREAT | os.O_RDWR, 0o600
)


def free_port():
    for port in _unused:
        with suppress(OSError), socket.socket() as probe:
            fcntl.lockf(_claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, port)
            probe.bind(("127.0.0.1", port))
            return port
    raise RuntimeError(f"No port is free in {PORTS}.")
