-- One row per file in a cycle. A cycle is old if one cycle held all of its files before.
with members as (
    select
        c.*,
        f.file_id,
        r.ordinal
    from stored_cycles as c
    inner join files as f on c.project = f.project and c.release = f.release and c.path = f.path
    inner join releases as r on c.project = r.project and c.release = r.release
),

inherited as (
    select
        m.project,
        m.release,
        m.cycle_id
    from members as m
    left join members as earlier
        on
            m.project = earlier.project
            and m.file_id = earlier.file_id
            and m.ordinal = earlier.ordinal + 1
    group by all
    having count(earlier.cycle_id) = count(*) and count(distinct earlier.cycle_id) = 1
),

-- Without an added include, a cycle that is not old has merely come into view.
closed as (
    select distinct
        a.project,
        a.release,
        a.cycle_id
    from include_changes as c
    inner join
        members as a
        on c.project = a.project and c.release = a.release and c.includer = a.path
    inner join
        members as b
        on c.project = b.project and c.release = b.release and c.included = b.path
    where c.change = 'added' and a.cycle_id = b.cycle_id
)

select
    m.project,
    m.release,
    m.cycle_id,
    m.path,
    case when i.cycle_id is not null then false when c.cycle_id is not null then true end as is_new
from members as m
left join
    inherited as i
    on m.project = i.project and m.release = i.release and m.cycle_id = i.cycle_id
left join closed as c on m.project = c.project and m.release = c.release and m.cycle_id = c.cycle_id
order by m.project, m.ordinal, m.cycle_id, m.path
