import os
import socket

import click

from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.config.settings import load_settings
from doxtrend.pipeline.store.releases import Store
from doxtrend.pipeline.system.errors import DoxtrendError
from doxtrend.pipeline.terminal import options
from doxtrend.pipeline.terminal.output import flush, say, show

_HOST = "127.0.0.1"


@options.command("ui --port 8080")
@click.option(
    "--port", metavar="N", type=click.IntRange(1, 65535), default=3000, help="Default: 3000."
)
def ui(home: Home, port: int) -> None:
    """Start Dagster's UI and daemon on 127.0.0.1."""
    load_settings(home)
    Store(home)
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower()
        raise DoxtrendError(
            f"Cannot use port {port}: {reason}. Choose another with --port."
        ) from None

    def announce() -> None:
        show(f"Dagster is at http://{_HOST}:{port}. Ctrl-C stops it.")
        flush()

    with listener:
        try:
            lock = home.lock("ui").acquire(blocking=False)
        except TimeoutError:
            raise DoxtrendError(f"`doxtrend ui` is running on {home.root} already.") from None
        with lock:
            say("Starting Dagster's UI and daemon")
            from doxtrend.assets.server import serve  # Dagster takes seconds to import.

            serve(home, listener, announce)
