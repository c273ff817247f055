-- One row per include with an end that should be a project file and is not.
with checked as (
    select * from includes
    where $added::varchar[] is null or list_contains($added::varchar[], release)
),

ends as (
    select
        project,
        release,
        includer as path
    from checked
    union all
    select
        project,
        release,
        included as path
    from checked
    where not is_external
)

select
    e.project,
    e.release,
    e.path
from ends as e
anti join files as f on e.project = f.project and e.release = f.release and e.path = f.path
