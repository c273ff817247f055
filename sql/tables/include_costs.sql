-- One row per include of a project file.
select
    project,
    release,
    includer,
    included,
    added_cost
from stored_include_costs
