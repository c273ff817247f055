name: include_models
profile: include_models
flags:
  send_anonymous_usage_stats: false
models:
  include_models:
    +materialized: table
