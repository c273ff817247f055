-- One row per file of some releases, with what it includes and, for a unit, its expanded sizes.
with edges as (
    select
        release,
        includer,
        list(included) as includes
    from includes
    where project = $project and list_contains($releases, release) and not is_external
    group by all
),

skips as (
    select
        release,
        path,
        list([includer, included]) as untaken
    from internal.untaken_includes
    where project = $project and list_contains($releases, release) and not is_external
    group by all
)

select
    f.release,
    f.path,
    f.file_id,
    coalesce(f.lines, 0) as lines,
    coalesce(f.code_bytes, 0) as bytes,
    f.lines is not null as is_listed,
    k.evidence is not null as are_includes_known,
    coalesce(e.includes, []) as includes,
    s.untaken,
    u.files as unit_files,
    u.lines as unit_lines,
    u.bytes as unit_bytes,
    u.compilations
from files as f
inner join internal.file_evidence as k
    on f.project = k.project and f.release = k.release and f.path = k.path
left join edges as e on f.release = e.release and f.path = e.includer
left join skips as s on f.release = s.release and f.path = s.path
left join internal.unit_sizes as u
    on f.project = u.project and f.release = u.release and f.path = u.path
where f.project = $project and list_contains($releases, f.release)
order by f.release, f.path
