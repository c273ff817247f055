-- header_history(project, path): a header's cost, rank and changes in each release, through
-- renames.

-- One row per release that has the file which last had this path.
create macro header_history(the_project, the_path) as table
    with latest as (
        select arg_max(f.file_id, r.ordinal) as file_id
        from files as f
        inner join releases as r on f.project = r.project and f.release = r.release
        where f.project = the_project and f.path = the_path
    )

    select
        f.release,
        r.ordinal,
        f.path,
        f.lines,
        c.status,
        c.is_changed,
        c.lines_added,
        c.lines_removed,
        i.units,
        i.rebuild_cost,
        i.added_cost,
        h.change_rate,
        h.rank,
        c.is_code_changed,
        i.rebuild_bytes,
        i.added_bytes
    from files as f
    inner join latest on f.file_id = latest.file_id
    inner join releases as r on f.project = r.project and f.release = r.release
    left join churn as c on f.project = c.project and f.release = c.release and f.path = c.path
    left join
        header_impact as i
        on f.project = i.project and f.release = i.release and f.path = i.path
    left join
        hotspot_headers as h
        on f.project = h.project and f.release = h.release and f.path = h.path
    union all by name
    select latest.file_id as path from latest
    where
        case
            when latest.file_id is not null then false
            else error(concat('The project ', the_project, ' has no file ', the_path))
        end
    order by ordinal
