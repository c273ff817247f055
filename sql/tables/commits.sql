-- One row per commit, in the first release that has it.
select
    l.project,
    l.release,
    l.commit,
    make_timestamp(l.time * 1000000) as committed_at,
    l.author,
    l.subject,
    l.is_bot
from stored_log as l
inner join stored_releases as r on l.release = r.release
anti join commits as earlier on l.project = earlier.project and l.commit = earlier.commit
qualify row_number() over (partition by l.commit order by r.ordinal) = 1
order by r.ordinal, l.time, l.commit
