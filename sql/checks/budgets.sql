-- One row per open finding, the oldest first. Its owner is that of the file most to blame.
-- `text` names no author, since Dagster keeps it, and `authors = false` could not take that back.
with blamed as (
    select
        f.*,
        coalesce(f.includer, (
            select min(c.path) from internal.finding_causes as c
            where c.finding_id = f.finding_id
        )) as path
    from budget_findings as f
    where f.is_open
)

select
    f.project,
    f.release,
    f.rule,
    f.verdict,
    f.finding_id,
    f.project || '@' || f.release || case
        when f.rule = 'new_cycle' then ' has a new cycle. '
        when f.verdict = 'unknown' then ' could not be judged by ' || f.rule || '. '
        else ' breaks ' || f.rule || '. '
    end || f.message || if(len(o.owners) > 0, ' Owner: ' || o.owner || '.', '') as text,
    if(len(o.owners) > 0, null, o.main_author) as main_author
from blamed as f
inner join releases as r on f.project = r.project and f.release = r.release
left join file_owners as o on f.project = o.project and f.release = o.release and f.path = o.path
order by f.project, r.ordinal, f.rule, f.message
