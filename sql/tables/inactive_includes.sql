-- One row per include in a listing that Doxygen's preprocessor skipped.
select
    project,
    release,
    includer,
    included,
    line,
    is_external
from stored_inactive_includes
