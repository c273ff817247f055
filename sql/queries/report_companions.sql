-- One row for each of the ten files that change most often with a header.
select
    c.path,
    c.other_path,
    c.commits,
    round(c.share, 3) as share,
    c.is_included
from co_changes as c
semi join header_impact as h on c.project = h.project and c.release = h.release and c.path = h.path
where c.project = $project and c.release = $release
qualify row_number() over (partition by c.path order by c.commits desc, c.other_path asc) <= 10
order by c.path asc, c.commits desc, c.other_path asc
