-- One row per target, with the lines of its header and the sources that must do without it.
-- With $to_verify, a header also has the lines that only a build can show to be safe.
with chosen as (
    select * from precompile_advice
    where not $to_verify
    union all
    select * from internal.precompile_candidates
    where $to_verify
),

headers as (
    select
        target,
        list(struct_pack(target, included, is_external, units, saved_bytes) order by position)
            as lines
    from chosen
    where project = $project and release = $release
    group by all
),

odd as (
    select
        target,
        list(struct_pack(target, path, cmake_path, reason) order by path) as skips
    from internal.precompile_odd_sources
    where project = $project and release = $release
    group by all
)

select
    t.target,
    if(t.is_cpp, 'c++', 'c') as language,
    t.units,
    t.bytes as build_bytes,
    t.obstacle as reason_for_none,
    coalesce(odd.skips, []) as skips,
    coalesce(headers.lines, []) as lines
from internal.precompile_targets as t
left join headers on t.target = headers.target
left join odd on t.target = odd.target
where t.project = $project and t.release = $release
order by t.target
