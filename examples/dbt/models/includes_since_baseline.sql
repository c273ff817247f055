-- A model on a macro: the includes that each project has gained or lost in about 90 days.
select
    p.project,
    d.*
from {{ source('doxtrend', 'project_summary') }} as p
cross join doxtrend.include_diff(p.project, coalesce(p.baseline, p.release), p.release) as d
