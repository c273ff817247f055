-- One row per finding of any step about a release.
select
    project,
    release,
    severity,
    code,
    path,
    message
from stored_diagnostics
order by all
