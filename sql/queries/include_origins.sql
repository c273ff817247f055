-- One row per include of a release that the project's oldest release did not have all along.
-- `since` is the release in which it last came. Unless `is_real`, it only came into view there.
with arrivals as materialized (
    select
        s.*,
        r.ordinal
    from internal.step_differences as s
    inner join releases as r on s.project = r.project and s.release = r.release
    inner join internal.lineage($project, [$release]::varchar[]) as l on s.release = l.ancestor
    where s.project = $project and s.change = 'added'
),

own_files as materialized (
    select
        path,
        file_id
    from files
    where project = $project and release = $release
),

edges as materialized (
    select
        i.includer,
        i.included,
        i.is_external,
        a.file_id as includer_id,
        b.file_id as included_id
    from includes as i
    inner join own_files as a on i.includer = a.path
    left join own_files as b on if(i.is_external, null, i.included) = b.path
    where i.project = $project and i.release = $release
),

-- As in include_differences.sql, an include is the same by its file, or by its path.
matches as (
    select
        e.*,
        a.* exclude (a.includer, a.included, a.is_external, a.includer_id, a.included_id)
    from edges as e
    inner join arrivals as a on e.includer_id = a.includer_id and e.included_id = a.included_id
    union all
    select
        e.*,
        a.* exclude (a.includer, a.included, a.is_external, a.includer_id, a.included_id)
    from edges as e
    inner join arrivals as a
        on
            e.includer_id = a.includer_id
            and e.included = a.included
            and e.is_external = a.is_external
)

select
    includer,
    included,
    is_external,
    release as since,
    is_real,
    commit,
    commit_subject,
    commit_url
from matches
qualify row_number() over (partition by includer, included, is_external order by ordinal desc) = 1
order by includer, included, is_external
