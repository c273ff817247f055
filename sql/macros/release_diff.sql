-- release_diff(project, old, new): each file's size, depth and reach in any two releases.
-- `is_edited` tells whether its lines differ, and is NULL unless both list it.

-- One row per file in either release, matched through renames.
create macro release_diff(the_project, the_old, the_new) as table
    with measured as (
        select
            f.release,
            f.file_id,
            f.path,
            f.lines,
            d.depth,
            d.transitive_includes,
            d.expanded_lines,
            d.expanded_bytes,
            e.content,
            e.whole_content
        from files as f
        inner join include_depth as d
            on f.project = d.project and f.release = d.release and f.path = d.path
        inner join internal.file_evidence as e
            on f.project = e.project and f.release = e.release and f.path = e.path
        where f.project = the_project and f.release in (the_old, the_new)
    ),

    earlier as (
        select * from measured
        where release = the_old
    ),

    later as (
        select * from measured
        where release = the_new
    )

    select
        coalesce(later.path, earlier.path) as path,
        earlier.path as old_path,
        case
            when earlier.path is null then 'added'
            when later.path is null then 'removed'
            when earlier.path != later.path then 'renamed'
            else 'kept'
        end as status,
        earlier.lines as old_lines,
        later.lines as new_lines,
        earlier.depth as old_depth,
        later.depth as new_depth,
        earlier.transitive_includes as old_transitive_includes,
        later.transitive_includes as new_transitive_includes,
        earlier.expanded_lines as old_expanded_lines,
        later.expanded_lines as new_expanded_lines,
        earlier.expanded_bytes as old_expanded_bytes,
        later.expanded_bytes as new_expanded_bytes,
        coalesce(earlier.whole_content != later.whole_content, earlier.content != later.content)
            as is_edited
    from earlier
    full join later on earlier.file_id = later.file_id
    union all by name
    select name as path from internal.refuse_unknown_releases(the_project, [the_old, the_new])
    order by all
