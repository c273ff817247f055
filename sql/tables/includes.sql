-- One row per include that Doxygen's preprocessor saw.
select
    project,
    release,
    includer,
    included,
    is_external,
    evidence,
    is_inferred
from stored_includes
