-- A finding is open until it is mended or accepted. `$older` has each rule with each release that
-- was stored before the rule was set. Those findings were never open.
update budget_findings
set
    is_open = closed_in is null
    and not list_contains($accepted::varchar[], finding_id)
    and not list_contains($older::varchar[][], [rule, release])
where project = $project
