-- One row per finding about a release, or about the step that leads to it.
with findings as (
    select * from stored_diagnostics
    union all by name
    select * from stored_advice_diagnostics
    union all by name
    select * from stored_step_diagnostics
    union all by name
    select * from stored_commit_diagnostics
    union all by name
    select * from stored_time_diagnostics
)

select
    project,
    release,
    severity,
    code,
    path,
    message
from findings
order by all
