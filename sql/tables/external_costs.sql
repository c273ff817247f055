-- One row per include of an external.
select
    e.project,
    e.release,
    e.includer,
    e.included,
    internal.known_count(e.units, r.build_cost, r.coverage) as units,
    e.added_bytes
from stored_external_costs as e
inner join stored_releases as r on e.release = r.release
order by r.ordinal, e.includer, e.included
