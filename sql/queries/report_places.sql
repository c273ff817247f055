-- One row per directory, target, component, owner and unit, with its size in a release and before.
-- `$measure` is bytes, lines or files. A size before is 0 for what is new, and NULL if unknown.
with sized_units as materialized (
    select
        u.release,
        u.path,
        f.file_id,
        f.component,
        u.compilations,
        case $measure when 'bytes' then u.bytes when 'lines' then u.lines else u.files end as size
    from internal.unit_sizes as u
    inner join files as f on u.project = f.project and u.release = f.release and u.path = f.path
    where u.project = $project and u.release in ($release, $previous)
),

-- In both releases, a unit has its present owner, so that a new owner is no change of size.
owners as (
    select
        u.file_id,
        o.owner
    from file_owners as o
    inner join sized_units as u on o.release = u.release and o.path = u.path
    where o.project = $project and o.release = $release
),

grouped as (
    select
        *,
        'component' as kind,
        coalesce(component, 'no component') as name
    from sized_units
    union all by name
    select
        u.*,
        'owner' as kind,
        coalesce(o.owner, 'no owner') as name
    from sized_units as u
    left join owners as o on u.file_id = o.file_id
    where (select count(k.owner) from owners as k) > 0
),

places as materialized (
    select
        release,
        'unit' as kind,
        path as name,
        file_id as identity,
        size,
        1 as units,
        null as rebuild_bytes
    from sized_units
    union all by name
    select
        release,
        'directory' as kind,
        directory as name,
        directory as identity,
        if($measure = 'bytes', build_bytes, build_cost) as size,
        units,
        rebuild_bytes
    from directory_summary
    where project = $project and release in ($release, $previous)
    union all by name
    select
        s.release,
        'target' as kind,
        s.target as name,
        s.target as identity,
        if($measure = 'bytes', any_value(s.build_bytes), sum(u.size // u.compilations)) as size,
        count(*) as units,
        list(u.path order by u.path) as members
    from target_summary as s
    inner join unit_targets as t
        on s.project = t.project and s.release = t.release and s.target = t.target
    inner join sized_units as u on t.release = u.release and t.path = u.path
    where s.project = $project
    group by s.release, s.target
    union all by name
    select
        release,
        kind,
        name,
        name as identity,
        sum(size) as size,
        count(*) as units,
        list(path order by path) as members
    from grouped
    group by all
)

select
    p.kind,
    p.name,
    p.size,
    p.units,
    p.rebuild_bytes,
    p.members,
    case
        when b.name is not null then b.size
        when $previous is not null then 0
    end as size_before
from places as p
left join places as b on p.kind = b.kind and p.identity = b.identity and b.release = $previous
where p.release = $release
order by p.kind, p.name
