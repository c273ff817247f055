"""Writes the profile of the C, C++ and POSIX standard headers: `make profile`."""

import os

from doxtrend.pipeline.ingest.source.calibration import Compiler, calibrate
from doxtrend.pipeline.weights.profile import SHIPPED

if __name__ == "__main__":
    profile = calibrate(Compiler.of("g++", []), [], os.cpu_count() or 1).profile
    SHIPPED.write_text(profile.model_dump_json(indent=1) + "\n", encoding="utf-8")
