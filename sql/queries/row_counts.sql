-- The number of rows that each of $releases has in $table. Releases between them may be there too,
-- since a range lets DuckDB skip the rest of a long history.
select
    project,
    release,
    count(*) as row_count
from query_table($table)
where release between list_min($releases::varchar[]) and list_max($releases::varchar[])
group by project, release
