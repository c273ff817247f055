-- One row per include that one release of a pair has and the other lacks, matched through renames.
-- It is a real change only if the other release would have shown it. This is the one rule for that.
-- The paths are those of the release that has it, and `other_*` those of the release that lacks it.
create macro internal.include_differences(the_project, the_olds, the_news) as table
    with pairs as (
        select
            unnest(the_olds) as old_release,
            unnest(the_news) as new_release
    ),

    sides as (
        select
            *,
            unnest(['added', 'removed']) as change,
            unnest([new_release, old_release]) as here,
            unnest([old_release, new_release]) as there
        from pairs
        where old_release is not null
    ),

    known as materialized (
        select * from internal.file_evidence
        where project = the_project and list_contains(the_olds || the_news, release)
    ),

    edges as materialized (
        select
            i.release,
            i.includer,
            i.included,
            i.is_external,
            i.is_inferred,
            i.line,
            a.file_id as includer_id,
            b.file_id as included_id,
            hash(a.file_id, coalesce(b.file_id, i.included), i.is_external) as identity,
            hash(a.file_id, i.included, i.is_external) as spelling
        from includes as i
        inner join known as a on i.release = a.release and i.includer = a.path
        left join known as b
            on i.release = b.release and case when not i.is_external then i.included end = b.path
        where i.project = the_project and list_contains(the_olds || the_news, i.release)
    ),

    -- Most includes are in all of these releases, and so need not be sought in any pair.
    varying as (
        select * from edges
        qualify
            count(*) over (partition by identity)
            < (select count(distinct k.release) from known as k)
    ),

    -- An include of a path is the same include where a forwarding stub has taken that path.
    lacking as (
        select
            s.*,
            e.* exclude (e.release)
        from varying as e
        inner join sides as s on e.release = s.here
        anti join varying as same_files
            on s.there = same_files.release and e.identity = same_files.identity
        anti join edges as same_path
            on s.there = same_path.release and e.spelling = same_path.spelling
    ),

    skipped as (
        select distinct
            release,
            includer,
            included
        from inactive_includes
        where project = the_project and list_contains(the_olds || the_news, release)
    ),

    showing as (
        select distinct
            release,
            shows_every_file
        from known
    )

    select
        the_project as project,
        l.old_release,
        l.new_release,
        l.change,
        l.includer,
        l.included,
        l.is_external,
        l.line,
        l.includer_id,
        l.included_id,
        other.path as other_includer,
        target.path as other_included,
        case
            -- Graphs alone lack a file whose only includes Doxygen skipped.
            when other.path is null or (target.path is null and not l.is_external)
                then unsure.includer is null or own.shows_every_file = showing.shows_every_file
            when other.evidence is null or (l.is_external and not other.are_externals_named)
                then false
            when own.evidence = other.evidence then true
            when other.is_from_boxes and (l.is_inferred or not other.is_certain) then false
            else unsure.includer is null and coalesce(own.content != other.content, true)
        end as is_real,
        -- Otherwise both have the line, and only the outcome of its condition differs.
        skipped.includer is null or guarded.includer is null as is_written
    from lacking as l
    inner join known as own on l.here = own.release and l.includer = own.path
    inner join showing on l.there = showing.release
    left join known as other on l.there = other.release and l.includer_id = other.file_id
    left join known as target on l.there = target.release and l.included_id = target.file_id
    left join internal.doubtful_includes as unsure
        on
            unsure.project = the_project
            and l.here = unsure.release
            and l.includer = unsure.includer
            and l.included = unsure.included
            and l.is_external = unsure.is_external
    left join skipped
        on
            l.there = skipped.release
            and other.path = skipped.includer
            and coalesce(target.path, l.included) = skipped.included
    left join internal.conditional_includes as guarded
        on
            guarded.project = the_project
            and l.here = guarded.release
            and l.includer = guarded.includer
            and l.included = guarded.included
            and l.is_external = guarded.is_external
