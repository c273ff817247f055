-- One row per include that breaks a rule. It came in the nearest release of its history whose
-- predecessor did not have it.
with every_one as materialized (
    select * from internal.violating_includes
    where project = getvariable('project')
),

arrivals as (
    select v.*
    from every_one as v
    inner join releases as r on v.project = r.project and v.release = r.release
    anti join every_one as earlier
        on r.previous_release = earlier.release and v.identity = earlier.identity
)

select
    v.project,
    v.release,
    v.rule,
    v.includer,
    v.included,
    v.line,
    a.release as first_release,
    a.commit,
    v.is_external
from every_one as v
inner join arrivals as a on v.identity = a.identity
inner join internal.lineage(getvariable('project'), getvariable('releases')) as l
    on v.release = l.release and a.release = l.ancestor
qualify row_number() over (partition by v.release, v.identity order by l.steps) = 1
order by list_position(getvariable('releases'), v.release), v.rule, v.includer, v.included
