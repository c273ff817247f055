# The models get a database of their own, since each run of doxtrend replaces its warehouse.
include_models:
  target: local
  outputs:
    local:
      type: duckdb
      path: "{{ env_var('DOXTREND_HOME') }}/models.duckdb"
      attach:
        - path: "{{ env_var('DOXTREND_HOME') }}/warehouse.duckdb"
          alias: doxtrend
          read_only: true
