-- One row with a note, if some files of a release could not be read.
select
    format(
        'Files of {} could not be read, so growth may go unseen: {}.',
        release, internal.abridged(list(path order by path), most := 10)
    ) as note
from diagnostics
where project = $project and release = $release and code in ('damaged_file', 'file_too_large')
group by release
