-- One row per include gained or lost in each pair of releases, the costliest first.
-- Its commit is that of the last step between the two in which it differed.
with changes as materialized (
    select
        c.*,
        least(a.ordinal, b.ordinal) as earlier,
        greatest(a.ordinal, b.ordinal) as later
    from internal.priced_changes($project, $olds::varchar[], $news::varchar[]) as c
    inner join releases as a on c.project = a.project and c.old_release = a.release
    inner join releases as b on c.project = b.project and c.new_release = b.release
),

steps as (
    select
        s.*,
        r.ordinal,
        coalesce(s.included_id, s.included) as included_key
    from internal.step_differences as s
    inner join releases as r on s.project = r.project and s.release = r.release
    where s.project = $project
)

select
    c.old_release,
    c.new_release,
    c.change,
    c.includer,
    c.included,
    c.added_cost,
    c.added_bytes,
    c.units,
    c.line,
    c.is_external,
    if(s.ordinal > c.earlier, s.commit, null) as commit,
    if(s.ordinal > c.earlier, s.commit_subject, null) as commit_subject,
    if(s.ordinal > c.earlier, s.commit_url, null) as commit_url
from changes as c
asof left join steps as s
    on
        c.includer_id = s.includer_id
        and coalesce(c.included_id, c.included) = s.included_key
        and c.later >= s.ordinal
order by c.added_bytes desc nulls last, c.added_cost desc nulls last, c.includer asc, c.included asc
