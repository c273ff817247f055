"""Real servers on loopback: nginx, and SeaweedFS as an S3 store."""

import socket
import subprocess
import tempfile
from contextlib import contextmanager

from tests.support.harness import program, wait_for
from tests.support.ports import free_port

NGINX = """
daemon off; master_process off; pid {folder}/pid; error_log {folder}/errors;
events {{}}
http {{
    types {{ text/html html; }}
    log_format brief '$status $request_uri';
    access_log {folder}/requests brief;
    client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
    uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{ listen 127.0.0.1:{port}; root {root}; autoindex on; {rules} }}
}}
"""


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _running(line, folder):
    with (
        tempfile.TemporaryFile("a+", errors="replace") as log,
        subprocess.Popen(list(map(str, line)), cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield process
        finally:
            process.kill()
            log.seek(0)
            print(log.read())  # pytest shows it if the test fails.


@contextmanager
def _serving(line, port, folder, starts=1):
    for _ in range(starts):
        with _running(line, folder) as process:
            wait_for(lambda: _is_listening(port) or process.poll() is not None)
            if process.poll() is None:
                yield f"http://127.0.0.1:{port}"
                return
    raise AssertionError(f"{line[0]} ended before it listened. Its output is below.")


@contextmanager
def nginx(root, rules=""):
    """Gives its address, and a function that takes the requests so far, as (status, path)."""
    folder, port = root.parent / "nginx", free_port()
    folder.mkdir(exist_ok=True)
    (folder / "conf").write_text(NGINX.format(folder=folder, port=port, root=root, rules=rules))

    def requests():
        lines = (folder / "requests").read_text().splitlines()
        (folder / "requests").write_text("")
        return [tuple(line.split(" ", 1)) for line in lines]

    line = [program("nginx"), "-e", folder / "errors", "-c", folder / "conf"]
    with _serving(line, port, folder) as address:
        yield address, requests


@contextmanager
def s3_server(folder):
    """It takes the credentials in the AWS_ variables as those of its administrator."""
    line = [program("weed", "DOXTREND_WEED"), "server", f"-dir={folder}", "-s3", "-ip=127.0.0.1"]
    line += ["-master.telemetry=false", "-volume.max=8", "-master.volumeSizeLimitMB=16"]
    line += ["-s3.port.iceberg=0", "-volume.minFreeSpace=64MiB"]
    ports = {part: free_port() for part in ("master", "volume", "filer", "s3")}
    for part, port in ports.items():
        line += [f"-{part}.port={port}", f"-{part}.port.grpc={free_port()}"]
    # Its parts start at once and share their settings without a lock, so it sometimes crashes.
    with _serving(line, ports["s3"], folder, starts=3) as address:
        yield address
