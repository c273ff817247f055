-- The best cuts of a release, each with its edits.
with edits as (
    select
        rank,
        list(
            { 'path': path, 'action': action, 'text': text } order by action != 'remove', path, text
        ) as edits
    from advice_edits
    where project = $project and release = $release and rank <= $most
    group by all
)

select
    a.rank,
    a.includer,
    a.included,
    a.is_external,
    i.line,
    a.verdict,
    a.net_bytes,
    a.is_public,
    a.reason,
    a.symbols,
    a.users_lose,
    e.edits
from includes as i
inner join include_advice as a
    on i.includer = a.includer and i.included = a.included and i.is_external = a.is_external
inner join edits as e on a.rank = e.rank
where
    i.project = $project and i.release = $release
    and a.project = $project and a.release = $release
order by a.rank
