# The settings of the Dagster instance in a home of doxtrend.
telemetry:
  enabled: false
nux:
  enabled: false
# Progress goes to the event log. Capturing output as well would start helper processes.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
retention:
  sensor:
    purge_after_days:
      skipped: 7
# Dagster would otherwise print every event of every run in the terminal too.
python_logs:
  python_log_level: INFO
