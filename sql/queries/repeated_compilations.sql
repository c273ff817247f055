-- One row with a note, if sources that are compiled again waste a twentieth of the build.
-- $whole is the build's bytes, or NULL where many of them are unknown.
with repeated as (
    select
        list(path order by wasted_bytes desc, path asc) as paths,
        list_sort(list_distinct(flatten(list(targets)))) as targets,
        count(*) filter (where is_same_code) as same_code,
        sum(wasted_bytes)::bigint as wasted
    from repeated_compilations
    where project = $project and release = $release
)

select
    format(
        'Several targets ({}) compile the same {} ({}), which wastes {}. Of these, {:,} could be'
        || ' compiled once as they are, as in a CMake OBJECT library. The table'
        || ' `repeated_compilations` lists them.',
        internal.abridged(r.targets),
        internal.counted(len(r.paths), 'source'),
        internal.abridged(r.paths, most := 2),
        coalesce(
            format('{:.1f}% of the build', 100 * r.wasted / $whole::bigint),
            format('{:,} bytes', r.wasted)
        ),
        r.same_code
    ) as note
from repeated as r
inner join release_summary as s on s.project = $project and s.release = $release
where r.wasted > 0 and r.wasted >= 0.05 * coalesce(s.build_bytes, 0)
