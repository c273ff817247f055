"""Dagster's web server in this process, with the reports beside it, and its daemon as a child.

`dagster dev` cannot serve the reports, and a second port would not pass through an SSH tunnel.
"""

import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import uvicorn
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Match, Route
from starlette.types import Scope

from doxtrend.assets.daemon import end_processes
from doxtrend.assets.instance import open_instance
from doxtrend.assets.private_dagster import web_application
from doxtrend.pipeline.config.home import HOME_VARIABLE, Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.report.published import report_path, written_reports
from doxtrend.pipeline.system.disk import write_atomically
from doxtrend.pipeline.system.errors import DoxtrendError, UsageError

_ALWAYS_FRESH = {"Cache-Control": "no-cache"}
_WORKSPACE = b"""\
load_from:
  - python_module:
      module_name: doxtrend.assets.definitions
      location_name: doxtrend
"""
# A tick asks every source and looks at every file, which can outlast Dagster's minute.
_TIMEOUTS = {
    "DAGSTER_SCHEDULE_GRPC_TIMEOUT_SECONDS": "3600",
    "DAGSTER_SENSOR_GRPC_TIMEOUT_SECONDS": "600",
}


def serve(home: Home, listener: socket.socket, announce: Callable[[], None]) -> None:
    """Serves the UI until it is interrupted."""
    workspace = home.dagster / "workspace.yaml"
    environment = {HOME_VARIABLE: str(home.root), "DAGSTER_HOME": str(home.dagster)}
    os.environ.update({**_TIMEOUTS, **os.environ, **environment})
    signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    with suppress(KeyboardInterrupt), open_instance(home) as instance:
        write_atomically(workspace, _WORKSPACE)
        os.chdir(home.dagster)  # Python would import from the folder that the user is in.
        with (
            _daemon(workspace) as daemon,
            web_application(instance, workspace) as app,
            _ending_children(),
        ):
            app.router.routes[:0] = [_report_route(home), _WelcomeRoute(home)]
            server = uvicorn.Server(
                uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1)
            )

            def stop_with_daemon() -> None:
                daemon.wait()
                server.should_exit = True

            threading.Thread(target=stop_with_daemon, daemon=True).start()
            announce()
            server.run([listener])  # The server raises its stop signal again when it ends.
            raise DoxtrendError("Dagster's daemon ended. Its messages are above.")


def _report_route(home: Home) -> Route:
    def report(request: Request) -> Response:
        paths = (report_path(home, name) for name in written_reports(home))
        path = next((one for one in paths if one.name == request.path_params["file"]), None)
        if path is None or not path.exists():
            return PlainTextResponse(
                "There is no such report. Materialise the asset `report`.", 404
            )
        return FileResponse(path, headers=_ALWAYS_FRESH)

    return Route("/reports/{file}", report)


class _WelcomeRoute(Route):
    """Shows how to add a source, in place of Dagster's first page, while the home has none."""

    def __init__(self, home: Home) -> None:
        page = Path(__file__).with_name("welcome.html")
        super().__init__("/", lambda _: FileResponse(page, headers=_ALWAYS_FRESH))
        self._home = home

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        with suppress(UsageError):  # Dagster's own pages say what is wrong with the settings.
            if scope["path"] == "/" and not load_settings(self._home).projects:
                return super().matches(scope)
        return Match.NONE, {}


@contextmanager
def _daemon(workspace: Path) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-m", "doxtrend.assets.daemon", "run", "--workspace", str(workspace)]
    command += ["--log-level", "warning", "--code-server-log-level", "error"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=sys.stderr) as daemon:
        try:
            yield daemon
        finally:
            daemon.kill()


@contextmanager
def _ending_children() -> Iterator[None]:
    """Ends the code servers and runs at the exit, which would otherwise linger."""
    try:
        yield
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        end_processes(psutil.Process().children(recursive=True))
