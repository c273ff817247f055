-- One row per finding of any step about a release, and one where the advice is yet to be made.
select
    project,
    release,
    severity,
    code,
    path,
    message
from stored_diagnostics
union all
select
    project,
    release,
    'info' as severity,
    'advice_deferred' as code,
    null as path,
    'The advice for this period is not there yet. A command such as `doxtrend cuts --release '
    || release || '` makes it.' as message
from stored_releases
where not is_advised
order by all
