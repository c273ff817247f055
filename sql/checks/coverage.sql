-- One row per release in which the includes of some files are unknown.
select
    project,
    release,
    round(coverage, 3) as coverage
from releases
where coverage < 1
order by project, ordinal
