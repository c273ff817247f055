-- One row per external that the release includes.
select
    e.project,
    e.release,
    e.name,
    e.direct_includers,
    internal.known_count(e.units, r.build_cost, r.coverage) as units,
    e.bytes,
    e.added_bytes
from stored_external_headers as e
inner join stored_releases as r on e.release = r.release
order by r.ordinal, e.name
