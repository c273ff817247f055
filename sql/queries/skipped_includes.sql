-- One row per include of a release that stands only in branches which are not taken.
select
    s.includer,
    s.included,
    null as added_cost,
    null as added_bytes,
    null as units,
    min(s.line) as line,
    s.is_external,
    true as is_inactive
from inactive_includes as s
anti join includes as i
    on
        s.project = i.project and s.release = i.release and s.includer = i.includer
        and s.included = i.included and s.is_external = i.is_external
where s.project = $project and s.release = $release
group by all
order by s.includer, line
