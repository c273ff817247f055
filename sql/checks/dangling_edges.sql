-- One row per include with an end that should be a project file and is not.
with ends as (
    select
        project,
        release,
        includer as path
    from includes
    union all
    select
        project,
        release,
        included as path
    from includes
    where not is_external
)

select
    e.project,
    e.release,
    e.path
from ends as e
anti join files as f on e.project = f.project and e.release = f.release and e.path = f.path
