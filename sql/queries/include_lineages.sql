-- One row per include of the new release, taken or skipped, with its ends in the old release.
-- `is_new` matters for a skipped one. Only a listing shows those, so without a listing the old file
-- may have had any.
with kept as (
    select * from release_diff($project, $old, $new)
    where status in ('kept', 'renamed')
),

written as (
    select
        release,
        includer,
        included,
        is_external
    from includes
    where project = $project and release in ($old, $new)
    union
    select
        release,
        includer,
        included,
        is_external
    from inactive_includes
    where project = $project and release in ($old, $new)
)

select
    w.includer,
    w.included,
    w.is_external,
    coalesce(source.old_path, w.includer) as old_includer,
    coalesce(target.old_path, w.included) as old_included,
    source.path is null or (source.old_lines is not null and had.includer is null) as is_new
from written as w
left join kept as source on w.includer = source.path
left join kept as target on w.included = target.path and not w.is_external
left join written as had
    on
        had.release = $old and source.old_path = had.includer and w.is_external = had.is_external
        and coalesce(target.old_path, w.included) = had.included
where w.release = $new
