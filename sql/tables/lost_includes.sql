-- One row per release that lost an include, with its graph and the one before, both under its own
-- paths. pipeline/history/lost_includes.py finds what each header reaches no longer.
with steps as (
    select distinct
        project,
        release,
        old_release
    from internal.step_differences
    where is_pending(project, release) and is_real and change = 'removed'
),

edges as materialized (
    select * from includes
    where is_compared(project, release)
),

moves as materialized (
    select * from churn
    where is_pending(project, release) and path != previous_path
),

earlier as (
    select
        s.release,
        list(coalesce(a.path, e.includer)) as old_includers,
        list(if(e.is_external, chr(0) || e.included, coalesce(b.path, e.included))) as old_nodes
    from edges as e
    inner join steps as s on e.release = s.old_release
    left join moves as a on s.release = a.release and e.includer = a.previous_path
    left join moves as b on s.release = b.release and e.included = b.previous_path
    anti join internal.step_differences as d
        on
            s.project = d.project
            and s.release = d.release
            and e.includer = d.includer
            and e.included = d.included
            and d.change = 'removed'
            and not d.is_real
    group by all
),

later as (
    select
        e.release,
        list(e.includer) as new_includers,
        list(if(e.is_external, chr(0), '') || e.included) as new_nodes
    from edges as e
    semi join steps as s on e.release = s.release
    group by all
),

known as (
    select
        e.release,
        list(e.path) as paths,
        list(e.path) filter (where e.evidence is null) as unknown,
        list(e.path) filter (where not e.are_externals_named) as unnamed,
        list(e.path) filter (where f.kind = 'header' and c.previous_path is not null)
            as surviving_headers
    from internal.file_evidence as e
    inner join files as f on e.project = f.project and e.release = f.release and e.path = f.path
    inner join churn as c on e.project = c.project and e.release = c.release and e.path = c.path
    where
        is_pending(e.project, e.release)
        and is_pending(f.project, f.release)
        and is_pending(c.project, c.release)
    group by all
)

select
    s.project,
    known.*,
    earlier.old_includers,
    earlier.old_nodes,
    later.new_includers,
    later.new_nodes
from steps as s
inner join known on s.release = known.release
left join earlier on s.release = earlier.release
left join later on s.release = later.release
order by list_position(getvariable('releases'), s.release)
