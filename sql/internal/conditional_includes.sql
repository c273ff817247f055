-- One row per include that is taken, and stands under an #if other than its file's guard.
select
    project,
    release,
    includer,
    included,
    is_external
from stored_includes
where is_conditional
