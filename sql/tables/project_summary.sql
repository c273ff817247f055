-- One row per project. Unlike the other models, this one is made anew at the end of every build.
with figures as materialized (
    select
        r.*,
        s.* exclude (s.project, s.release)
    from releases as r
    inner join release_summary as s on r.project = s.project and r.release = s.release
),

newest as materialized (
    select
        *,
        count(*) over (partition by project) as releases
    from figures
    qualify ordinal = max(ordinal) over (partition by project)
),

baselines as (
    select
        n.project,
        arg_min(a.release, l.steps) as release
    from newest as n
    cross join internal.lineage(n.project, [n.release]) as l
    inner join releases as a on n.project = a.project and l.ancestor = a.release
    where a.released_at <= n.released_at - interval 90 day
    group by all
),

findings as (
    select
        project,
        count(*) filter (where is_open) as open_findings
    from budget_findings
    group by all
)

select
    n.project,
    n.release,
    n.released_at,
    n.releases,
    n.files,
    n.units,
    n.includes,
    n.max_depth,
    n.cycles,
    n.build_bytes,
    n.cost_unit,
    if(n.cost_unit = 'lines', n.build_cost, null) as build_lines,
    if(n.cost_unit = 'files', n.build_cost, null) as build_files,
    n.is_exact,
    b.release as baseline,
    n.files - b.files as files_change,
    n.includes - b.includes as includes_change,
    n.max_depth - b.max_depth as max_depth_change,
    n.cycles - b.cycles as cycles_change,
    100 * (n.build_bytes / nullif(b.build_bytes, 0) - 1) as build_bytes_change_percent,
    if(n.cost_unit = b.cost_unit, 100 * (n.build_cost / nullif(b.build_cost, 0) - 1), null)
        as build_cost_change_percent,
    coalesce(f.open_findings, 0) as open_findings
from newest as n
left join baselines as older on n.project = older.project
left join figures as b
    on n.project = b.project and b.release = coalesce(older.release, n.previous_release)
left join findings as f on n.project = f.project
order by n.project
