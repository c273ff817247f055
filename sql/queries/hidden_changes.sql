-- One note per changed file whose cost the real build may see and this reading of it does not.
-- $skipping has the files to which the candidate adds includes in branches that were not taken.
select format('The change to {} may cost more than is seen. {}', d.path, d.message) as note
from diagnostics as d
left join churn as c on d.project = c.project and d.release = c.release and d.path = c.path
where
    d.release = $release
    and (
        (d.code = 'unset_option' and c.is_code_changed)
        or (d.code = 'uncertain_includes' and list_contains($skipping::varchar[], d.path))
    )
order by d.path, d.message
limit 10
