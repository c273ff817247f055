-- One row per include that may not be there: under an #if of a listing, or guessed from a map.
select
    project,
    release,
    includer,
    included,
    is_external
from stored_includes
where is_doubtful
