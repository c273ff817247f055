-- One row per pair of releases, with the size of each as a budget measures it: in bytes, that of
-- the units which both have, and otherwise the build cost. A pair is left out where the new
-- release does not tell the includes or the size of a file that the old one does.
with pairs as materialized (
    select
        unnest($olds::varchar[]) as old_release,
        unnest($news::varchar[]) as new_release
),

described as materialized (
    select
        f.release,
        f.file_id,
        f.lines is not null as is_listed,
        e.evidence is not null as is_known,
        u.bytes,
        u.compilations
    from files as f
    inner join internal.file_evidence as e
        on f.project = e.project and f.release = e.release and f.path = e.path
    left join internal.unit_sizes as u
        on f.project = u.project and f.release = u.release and f.path = u.path
    where f.project = $project and list_contains($olds::varchar[] || $news::varchar[], f.release)
),

shared as (
    select
        p.old_release,
        p.new_release,
        -- `least` skips NULL, and so would count a file that is a unit on one side only.
        if(a.compilations < b.compilations, a.compilations, b.compilations) as times,
        a.bytes * times // a.compilations as old_bytes,
        b.bytes * times // b.compilations as new_bytes,
        (a.is_listed and not b.is_listed) or (a.is_known and not b.is_known) as is_lost
    from pairs as p
    inner join described as a on p.old_release = a.release
    inner join described as b on p.new_release = b.release and a.file_id = b.file_id
),

sums as (
    select
        old_release,
        new_release,
        sum(old_bytes) as old_bytes,
        sum(new_bytes) filter (where old_bytes is not null) as new_bytes
    from shared
    group by all
    having not bool_or(is_lost)
)

select
    s.old_release,
    s.new_release,
    if($in_bytes, s.old_bytes, a.build_cost) as old,
    if($in_bytes, s.new_bytes, b.build_cost) as new
from sums as s
inner join release_summary as a on a.project = $project and s.old_release = a.release
inner join release_summary as b on b.project = $project and s.new_release = b.release
where
    old is not null
    and new is not null
    and (not $in_bytes or a.build_bytes + b.build_bytes is not null)
