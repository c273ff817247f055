-- The releases in which a file that is to blame for growth is still larger than in the baseline.
select distinct release
from internal.causes_in($project, $finding, $releases::varchar[])
where included is null and coalesce(code_bytes > baseline_bytes, true)
