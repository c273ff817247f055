"""`doxtrend run` that gets SIGKILL some time after its Nth change to the home.

Usage: doomed.py HOME N SECONDS. If it lives, its last line of output counts its changes.
"""

import os
import signal
import sys
import threading

from doxtrend.pipeline.cli.main import main

CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink", "sqlite3.connect"}
home, fatal, delay = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])
changes = 0


def audit(event, arguments):
    global changes
    if event in CHANGES and home in str(arguments):
        changes += 1
        if changes == fatal and delay:
            threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL)).start()
        elif changes == fatal:
            os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(audit)
main(["run", "--home", home])
print(changes)
