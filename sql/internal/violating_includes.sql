-- One row per include that some unit takes and that breaks a rule, with what names it through
-- renames. A file that moves can break a rule with an include that it always had.
with placed as materialized (
    select * from files
    where is_pending(project, release)
),

broken as (
    select distinct * exclude (demand) from internal.broken_rules
    where is_pending(project, release)
)

select
    v.*,
    i.line,
    concat_ws(' ', v.rule, a.file_id, coalesce(b.file_id, v.included)) as identity,
    coalesce(s.commit, moved.commit, target.commit) as commit
from broken as v
inner join includes as i
    on
        is_pending(i.project, i.release)
        and v.release = i.release
        and v.includer = i.includer
        and v.included = i.included
        and v.is_external = i.is_external
inner join placed as a on v.release = a.release and v.includer = a.path
left join placed as b on v.release = b.release and if(v.is_external, null, v.included) = b.path
left join internal.step_differences as s
    on
        v.project = s.project
        and v.release = s.release
        and s.change = 'added'
        and v.includer = s.includer
        and v.included = s.included
        and v.is_external = s.is_external
left join stored_file_commits as moved
    on v.release = moved.release and moved.change = 'added' and v.includer = moved.path
left join stored_file_commits as target
    on v.release = target.release and target.change = 'added' and b.path = target.path
