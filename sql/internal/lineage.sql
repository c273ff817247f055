-- One row per release and each release in its history: itself, its predecessor, and so on.
-- Versions come before all that descend from them, and a side line ends before the main line goes
-- on. So the ancestor at each distance is the last release so far with that many earlier releases.
create macro internal.lineage(the_project, the_releases) as table
    select
        r.release,
        r.earlier_releases - a.earlier_releases as steps,
        arg_max(a.release, a.ordinal) as ancestor
    from releases as r
    inner join releases as a
        on
            r.project = a.project
            and r.ordinal >= a.ordinal
            and r.earlier_releases >= a.earlier_releases
    where r.project = the_project and list_contains(the_releases, r.release)
    group by all
