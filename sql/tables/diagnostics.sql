-- One row per finding of any step about a release. A release also gets one where its advice is yet
-- to be made, and one where its predecessor is not the next lower version.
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
    'The advice for this release is not there yet. A command such as `doxtrend cuts --release '
    || release || '` makes it.' as message
from stored_releases
where not is_advised
union all
select
    r.project,
    r.release,
    'info' as severity,
    'other_predecessor' as code,
    null as path,
    below.release || ' is dated later, so ' || r.release || ' is compared with '
    || coalesce(r.previous_release, 'no release') || '.' as message
from releases as r
inner join releases as below on r.project = below.project and r.ordinal = below.ordinal + 1
where is_pending(r.project, r.release) and r.previous_release is distinct from below.release
order by all
