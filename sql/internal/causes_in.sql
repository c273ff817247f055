-- One row per cause of a finding in each of some releases, under the paths of that release.
-- A cause whose file is gone has no row there.
create macro internal.causes_in(the_project, the_finding, the_releases) as table
    with causes as materialized (
        select
            c.*,
            a.file_id,
            b.file_id as included_id
        from internal.finding_causes as c
        inner join files as a on c.project = a.project and c.release = a.release and c.path = a.path
        left join files as b
            on
                c.project = b.project
                and c.release = b.release
                and case when not c.is_external then c.included end = b.path
        where c.project = the_project and c.finding_id = the_finding
    ),

    named as materialized (
        select * from files
        where
            project = the_project
            and file_id in (select unnest([c.file_id, c.included_id]) from causes as c)
    )

    select
        a.project,
        a.release,
        a.path,
        a.lines,
        a.code_bytes,
        coalesce(b.path, c.included) as included,
        c.baseline,
        earlier.path as baseline_path,
        earlier.code_bytes as baseline_bytes
    from causes as c
    inner join named as a on c.file_id = a.file_id
    left join named as b on a.release = b.release and c.included_id = b.file_id
    left join named as earlier on c.baseline = earlier.release and c.file_id = earlier.file_id
    where list_contains(the_releases, a.release)
