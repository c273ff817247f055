"""doxtrend ui"""

import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from argparse import Namespace
from contextlib import suppress

import psutil

from doxtrend.pipeline.cli.output import say, show
from doxtrend.pipeline.disk import write_whole
from doxtrend.pipeline.errors import DoxtrendError
from doxtrend.pipeline.home import HOME_VARIABLE, Home
from doxtrend.pipeline.settings import load_settings
from doxtrend.pipeline.store.releases import Store

_HOST = "127.0.0.1"
_WORKSPACE = b"""\
load_from:
  - python_module:
      module_name: doxtrend.assets.definitions
      location_name: doxtrend
"""
# A tick fetches from git and looks at every file, which can outlast Dagster's minute.
_TIMEOUTS = {
    "DAGSTER_SCHEDULE_GRPC_TIMEOUT_SECONDS": "3600",
    "DAGSTER_SENSOR_GRPC_TIMEOUT_SECONDS": "600",
}
_GRACE_SECONDS = 8
_OWNER_VARIABLE = "DOXTREND_UI_PROCESS"


def execute(home: Home, arguments: Namespace) -> int:
    load_settings(home)
    Store(home)
    _check_port(arguments.port)
    try:
        lock = home.lock("ui").acquire(blocking=False)
    except TimeoutError:
        raise DoxtrendError(f"`doxtrend ui` is running on {home.root} already.") from None
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with lock, suppress(KeyboardInterrupt):
        say("Starting Dagster's UI and daemon")
        _serve(home, arguments.port)
    return 0


def _check_port(port: int) -> None:
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise DoxtrendError(
            f"Cannot use port {port}: {reason}. Choose another with --port."
        ) from None


def _serve(home: Home, port: int) -> None:
    from doxtrend.assets.instance import open_instance  # Dagster takes seconds to import.

    with open_instance(home):
        write_whole(home.dagster / "workspace.yaml", _WORKSPACE)
    environment = {
        **_TIMEOUTS,
        **os.environ,
        "DAGSTER_HOME": str(home.dagster),
        HOME_VARIABLE: str(home.root),
        _OWNER_VARIABLE: (owner := uuid.uuid4().hex),
    }
    common = ["--workspace", str(home.dagster / "workspace.yaml")]
    common += ["--log-level", "warning", "--code-server-log-level", "error"]
    commands = {
        "web server": ["dagster_webserver", *common, "--host", _HOST, "--port", str(port)],
        "daemon": ["dagster._daemon", "run", *common],
    }
    home.state.mkdir(exist_ok=True)
    try:
        services = {
            name: subprocess.Popen(
                [sys.executable, "-m", *command],
                env=environment,
                cwd=home.state,
                stdin=subprocess.DEVNULL,
                stdout=sys.stderr,
            )
            for name, command in commands.items()
        }
        is_announced = False
        while not (ended := [name for name, one in services.items() if one.poll() is not None]):
            if not is_announced and (is_announced := _is_listening(port)):
                show(f"Dagster is at http://{_HOST}:{port}. Ctrl-C stops it.")
                sys.stdout.flush()
            time.sleep(0.2)
        raise DoxtrendError(f"Dagster's {ended[0]} ended. Its messages are above.")
    finally:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        _stop_services(owner)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0


def _stop_services(owner: str) -> None:
    """Code servers and runs outlive their parents, so they are known by their environment."""

    def running() -> list[psutil.Process]:
        return [
            process
            for process in psutil.process_iter(["environ"])
            if (process.info["environ"] or {}).get(_OWNER_VARIABLE) == owner
        ]

    for process in running():
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    while left := running():
        for process in left if time.monotonic() > deadline else ():
            with suppress(psutil.Error):
                process.kill()
        time.sleep(0.1)
