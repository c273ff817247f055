-- One row per include gained or lost in each pair of releases, the costliest first.
-- Its commit is that of the last step between the two in which it differed.
with pairs as (
    select
        unnest($olds::varchar[]) as old_release,
        unnest($news::varchar[]) as new_release
),

-- The steps between two releases are those in the history of only one of them.
steps_between as (
    select
        p.old_release,
        p.new_release,
        l.ancestor as release
    from pairs as p
    inner join internal.lineage($project, $olds::varchar[] || $news::varchar[]) as l
        on l.release in (p.old_release, p.new_release)
    group by all
    having count(*) = 1
),

changes as materialized (
    select * from internal.priced_changes($project, $olds::varchar[], $news::varchar[])
),

steps as (
    select
        b.old_release,
        b.new_release,
        s.includer_id,
        coalesce(s.included_id, s.included) as included_key,
        s.commit,
        s.commit_subject,
        s.commit_url
    from internal.step_differences as s
    inner join releases as r on s.project = r.project and s.release = r.release
    inner join steps_between as b on s.release = b.release
    where s.project = $project
    qualify
        row_number() over (
            partition by b.old_release, b.new_release, s.includer_id, included_key
            order by r.ordinal desc, s.change asc
        ) = 1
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
    c.is_written,
    s.commit,
    s.commit_subject,
    s.commit_url
from changes as c
left join steps as s
    on
        c.old_release = s.old_release
        and c.new_release = s.new_release
        and c.includer_id = s.includer_id
        and coalesce(c.included_id, c.included) = s.included_key
order by c.added_bytes desc nulls last, c.added_cost desc nulls last, c.includer asc, c.included asc
