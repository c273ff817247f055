-- One row per open finding, the oldest first.
select
    f.project,
    f.release,
    f.rule,
    f.verdict,
    f.finding_id,
    f.project || '@' || f.release || case
        when f.rule = 'new_cycle' then ' has a new cycle. '
        when f.verdict = 'unknown' then ' could not be judged by ' || f.rule || '. '
        else ' breaks ' || f.rule || '. '
    end || f.message as text
from budget_findings as f
inner join releases as r on f.project = r.project and f.release = r.release
where f.is_open
order by f.project, r.ordinal, f.rule, f.message
