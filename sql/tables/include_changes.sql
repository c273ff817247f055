-- One row per include of a project file that was gained or lost.
select
    project,
    release,
    includer,
    included,
    change
from stored_include_changes
