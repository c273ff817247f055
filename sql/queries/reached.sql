-- One row per release in this one's history: whether the file reaches the header, through renames.
-- With $is_external, the header is the name of an external.
with recursive owned as materialized (
    select * from files
    where project = $project
),

wanted as (
    select
        any_value(file_id) filter (where path = $file) as file_id,
        any_value(file_id) filter (where path = $header and not $is_external) as header_id
    from owned
    where release = $release
),

earlier as (
    select
        r.release,
        r.ordinal
    from releases as r
    inner join internal.lineage($project, [$release]::varchar[]) as l on r.release = l.ancestor
    where r.project = $project
),

untaken as (
    select u.*
    from internal.untaken_includes as u
    inner join owned as f on u.project = f.project and u.release = f.release and u.path = f.path
    inner join wanted on f.file_id = wanted.file_id
),

-- Only an include on some chain to the header can matter. These are first found once for all
-- releases together, by their paths.
ever as materialized (
    select distinct
        includer,
        included
    from includes
    where project = $project
),

below (path) as (
    select f.path from owned as f inner join wanted on f.file_id = wanted.file_id
    union
    select ever.included from below inner join ever on below.path = ever.includer
),

above (path) as (
    select f.path from owned as f inner join wanted on f.file_id = wanted.header_id
    union
    select $header
    union
    select ever.includer from above inner join ever on above.path = ever.included
),

on_a_chain as (
    select * from ever
    where includer in (from below) and included in (from above)
),

edges as materialized (
    select
        release,
        includer,
        included,
        is_external
    from includes
    semi join on_a_chain using (includer, included)  -- noqa: ST07
    anti join untaken using (release, includer, included, is_external)  -- noqa: ST07
    where project = $project and (not is_external or ($is_external and included = $header))
),

reach (release, path, is_external) as (
    select
        f.release,
        f.path,
        false
    from owned as f
    inner join wanted on f.file_id = wanted.file_id
    union
    select
        e.release,
        e.included,
        e.is_external
    from reach
    inner join edges as e on reach.release = e.release and reach.path = e.includer
    where not reach.is_external
),

hits as (
    select f.release
    from owned as f
    inner join wanted on f.file_id = wanted.header_id
    inner join reach on f.release = reach.release and f.path = reach.path
    union
    select release from reach
    where is_external
)

select
    earlier.release,
    hits.release is not null as is_reached
from earlier
left join hits on earlier.release = hits.release
order by earlier.ordinal
