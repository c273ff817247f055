-- One row per target: the sums over its units, with the seconds that a build has measured.
select
    t.project,
    t.release,
    t.target,
    count(*) as units,
    sum(t.bytes) filter (where r.build_bytes is not null) as build_bytes,
    any_value(s.build_seconds) as build_seconds
from stored_target_units as t
inner join stored_releases as r on t.release = r.release
left join stored_target_seconds as s on t.release = s.release and t.target = s.target
group by t.project, t.release, t.target, r.ordinal
order by r.ordinal, t.target
