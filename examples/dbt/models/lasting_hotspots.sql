-- A model on a table: the headers that are among the ten hottest in the most releases.
select
    project,
    path,
    count(*) as releases_in_top_ten,
    min(rank) as best_rank
from {{ source('doxtrend', 'hotspot_headers') }}
where rank <= 10 and score > 0
group by all
