-- One row per include that causes a finding, in each release that has it, with its state there.
with written as (
    select
        *,
        'taken' as state
    from includes
    union all by name
    select
        *,
        'skipped' as state
    from inactive_includes
    union all by name
    select
        *,
        'undecided' as state
    from internal.possible_includes
)

select
    w.release,
    w.includer,
    w.included,
    w.is_external,
    w.state,
    array(
        select b.rule from internal.broken_rules as b
        where
            b.project = $project
            and w.release = b.release
            and w.includer = b.includer
            and w.included = b.included
    ) as broken_rules
from written as w
semi join internal.causes_in($project, $finding, $releases::varchar[]) as c
    on w.release = c.release and w.includer = c.path and w.included = c.included
where w.project = $project and list_contains($releases::varchar[], w.release)
