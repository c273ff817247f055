-- One row per finding that none of the releases in `$judged` has mended, with its baseline.
select distinct
    f.project,
    f.release,
    f.finding_id,
    f.rule,
    f.verdict,
    c.baseline
from budget_findings as f
inner join internal.finding_causes as c on f.finding_id = c.finding_id
where f.project = $project and not list_contains($judged::varchar[], coalesce(f.closed_in, ''))
