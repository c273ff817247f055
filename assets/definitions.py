"""The code location that workspace.yaml and `doxtrend ui` load."""

import dagster as dg

from doxtrend.assets import build_definitions

# The UI has every event, so the terminal gets only what went wrong.
_console = dg.colored_console_logger.configured({"log_level": "WARNING"})

defs = dg.Definitions.merge(
    build_definitions(),
    dg.Definitions(executor=dg.in_process_executor, loggers={"console": _console}),
)
