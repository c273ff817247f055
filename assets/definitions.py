"""The code location that workspace.yaml and `doxtrend ui` load."""

import dagster as dg

from doxtrend.assets import build_definitions
from doxtrend.assets.instance import log_errors_without_tracebacks

log_errors_without_tracebacks()
defs = dg.Definitions.merge(build_definitions(), dg.Definitions(executor=dg.in_process_executor))
