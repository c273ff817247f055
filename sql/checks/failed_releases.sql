-- One row per release that could not be read, or whose stored files are damaged.
select
    project,
    release,
    message
from diagnostics
where severity = 'error'
order by all
