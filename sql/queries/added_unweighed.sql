-- One row with a note, if some of the externals in $added have no known size.
select
    format(
        'The size of {} is unknown, so the bytes leave it out.',
        internal.abridged(list(name order by name), most := 10)
    ) as note
from external_headers
where
    project = $project and release = $release and bytes is null
    and list_contains($added::varchar[], name)
having count(*) > 0
