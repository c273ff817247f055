"""Writes the profile of the C, C++ and POSIX standard headers: `make profile`."""

from doxtrend.pipeline.ingest.source.compiler.calibration import Weigher, calibrate
from doxtrend.pipeline.ingest.source.compiler.running import Compiler
from doxtrend.pipeline.weights.profile import SHIPPED

if __name__ == "__main__":
    profile = calibrate(Weigher(Compiler.of("g++", [])), []).profile
    SHIPPED.write_text(profile.model_dump_json(indent=1) + "\n", encoding="utf-8")
