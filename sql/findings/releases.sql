-- One row per release of a project, in order, with what makes it worth judging.
select
    r.*,
    r.release in (
        select c.release from include_cycles as c
        where c.project = $project and c.is_new
        union
        select b.release from internal.broken_rules as b
        where b.project = $project
    ) as has_cycle_or_violation,
    r.release in (
        select d.release from diagnostics as d
        where d.project = $project and d.code = 'settings_change'
    ) as has_other_settings
from internal.release_facts as r
where r.project = $project
order by r.ordinal
