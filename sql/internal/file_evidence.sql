-- One row per project file, with what tells a change of its includes from one of its evidence.
select
    s.project,
    s.release,
    s.path,
    f.file_id,
    s.evidence,
    s.is_certain,
    s.are_externals_named,
    s.is_from_boxes,
    s.shows_every_file,
    s.content,
    s.whole_content
from files as f
inner join stored_files as s on f.project = s.project and f.release = s.release and f.path = s.path
where is_pending(f.project, f.release)
