-- One row per release.
select
    project,
    release,
    ordinal,
    previous_release,
    doxygen_version,
    evidence,
    cost_unit,
    coverage
from stored_releases
