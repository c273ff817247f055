-- One row per project, with the size of its build in each release that leads up to the newest.
-- The size is in bytes, or in the project's cost unit where the newest release has no bytes.
select
    p.*,
    (
        select
            list(
                case
                    when p.build_bytes is not null then s.build_bytes
                    when r.cost_unit = p.cost_unit then s.build_cost
                end
                order by l.steps desc
            )
        from internal.lineage(p.project, [p.release]) as l
        inner join releases as r on p.project = r.project and l.ancestor = r.release
        inner join release_summary as s on r.project = s.project and r.release = s.release
    ) as trend
from project_summary as p
order by p.project
