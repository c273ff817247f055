-- One line per project and kind of warning in the given releases, with its latest example.
-- The warnings about macros that nothing sets become one, which names the first three.
with kinds as (
    select
        d.project,
        d.code,
        count(*) as total,
        first(d order by r.ordinal desc, d.path asc, d.message asc) as example,
        list_sort(list(distinct regexp_extract(d.message, 'sets (.*?), whose', 1))) as macros
    from diagnostics as d
    inner join releases as r on d.project = r.project and d.release = r.release
    where d.severity = 'warning' and list_contains($keys, d.project || '@' || d.release)
    group by all
)

select
    concat(
        format('{}@{}: {}: ', project, example.release, code),
        case
            when code = 'unset_option'
                then
                    'Nothing sets ' || internal.abridged(macros)
                    || ', whose absence hides includes. Give --compile-commands, or the settings'
                    || ' `defines` and `undefines`.'
            when not starts_with(example.message, example.path)
                then example.path || ': ' || example.message
            else example.message
        end,
        if(total > 1, format(' ({:,} rows like this in `diagnostics`)', total), '')
    ) as text
from kinds
order by project, code
