-- One row per directory, target and unit of a release, with its size there and in the one before.
-- `$measure` is bytes, lines or files. A size before is 0 for what is new, and NULL if unknown.
with sized_units as materialized (
    select
        u.release,
        u.path,
        f.file_id,
        u.compilations,
        case $measure when 'bytes' then u.bytes when 'lines' then u.lines else u.files end as size
    from internal.unit_sizes as u
    inner join files as f on u.project = f.project and u.release = f.release and u.path = f.path
    where u.project = $project and u.release in ($release, $previous)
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
        count(*) as units
    from target_summary as s
    inner join unit_targets as t
        on s.project = t.project and s.release = t.release and s.target = t.target
    inner join sized_units as u on t.release = u.release and t.path = u.path
    where s.project = $project
    group by s.release, s.target
)

select
    p.kind,
    p.name,
    p.size,
    p.units,
    p.rebuild_bytes,
    case
        when b.name is not null then b.size
        when $previous is not null then 0
    end as size_before
from places as p
left join places as b on p.kind = b.kind and p.identity = b.identity and b.release = $previous
where p.release = $release
order by p.kind, p.name
