-- One row per header.
select
    project,
    release,
    path,
    direct_includers,
    transitive_includers,
    units,
    rebuild_cost,
    added_cost,
    is_exact
from stored_header_impact
