-- One row per release up to this one: whether the file reaches the header, through renames.
with recursive wanted as (
    select
        any_value(file_id) filter (where path = $file) as file_id,
        any_value(file_id) filter (where path = $header) as header_id
    from files
    where project = $project and release = $release
),

earlier as (
    select
        r.release,
        r.ordinal
    from releases as r
    inner join releases as this on r.project = this.project and r.ordinal <= this.ordinal
    where this.project = $project and this.release = $release
),

edges as materialized (
    select
        release,
        includer,
        included
    from includes
    where project = $project and not is_external
),

reach (release, path) as (
    select
        f.release,
        f.path
    from files as f
    inner join wanted on f.file_id = wanted.file_id
    union
    select
        e.release,
        e.included
    from reach
    inner join edges as e on reach.release = e.release and reach.path = e.includer
),

hits as (
    select f.release
    from files as f
    inner join wanted on f.file_id = wanted.header_id
    inner join reach on f.release = reach.release and f.path = reach.path
)

select
    earlier.release,
    hits.release is not null as is_reached
from earlier
left join hits on earlier.release = hits.release
order by earlier.ordinal
