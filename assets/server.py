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
from starlette.routing import Route

from doxtrend.assets.daemon import end_processes
from doxtrend.assets.instance import open_instance
from doxtrend.assets.private_dagster import web_application
from doxtrend.pipeline.config.home import HOME_VARIABLE, Home
from doxtrend.pipeline.report.published import report_path, written_reports
from doxtrend.pipeline.system.disk import write_atomically
from doxtrend.pipeline.system.errors import DoxtrendError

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
            app.router.routes.insert(0, _report_route(home))
            server = uvicorn.Server(
                uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1)
            )

            def stop_with_daemon() -> None:
                daemon.wait()
                server.should_exit = True

            threading.Thread(target=stop_with_daemon, daemon=True).start()
            announce()
            server.run([listener])  # It raises a signal again once it has stopped for one.
            raise DoxtrendError("Dagster's daemon ended. Its messages are above.")


def _report_route(home: Home) -> Route:
    def report(request: Request) -> Response:
        project = request.path_params["project"]
        if project not in written_reports(home) or not report_path(home, project).exists():
            return PlainTextResponse(
                "There is no such report. Materialise the asset `report`.", 404
            )
        return FileResponse(report_path(home, project), headers={"Cache-Control": "no-cache"})

    return Route("/reports/{project}.html", report)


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
    """Code servers and runs would outlive their parents for a while."""
    try:
        yield
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        end_processes(psutil.Process().children(recursive=True))
