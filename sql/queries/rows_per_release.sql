-- One row for each of a project's last $most releases with rows in $table, with their count.
select
    t.project,
    t.release,
    count(*) as "rows"  -- noqa: RF04,RF06
from query_table($table) as t
left join releases as r on t.project = r.project and t.release = r.release
group by t.project, t.release, r.ordinal
qualify row_number() over (partition by t.project order by r.ordinal desc nulls first) <= $most
order by t.project, r.ordinal nulls last
