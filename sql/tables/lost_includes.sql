-- One row per header that a header reaches no longer.
select
    project,
    release,
    path,
    lost,
    is_external
from stored_lost_includes
