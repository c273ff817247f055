-- One row per include that differs between a release and the one before, with its commit.
-- Where no commit changed its line, it came or went with its includer or with the included file.
with differences as (
    select
        *,
        new_release as release
    from internal.include_differences(
        getvariable('project'), getvariable('previous_releases'), getvariable('releases')
    )
),

-- A file outside the project's scope has become an external since the commits were stored.
of_lines as (
    select
        release,
        change,
        includer,
        included,
        arg_min(commit, is_external) as commit
    from stored_include_commits
    group by all
),

traced as (
    select
        d.*,
        coalesce(
            l.commit,
            if(d.other_includer is null, a.commit, null),
            if(d.other_included is null and not d.is_external, b.commit, null)
        ) as commit
    from differences as d
    left join of_lines as l
        on
            d.release = l.release
            and d.change = l.change
            and d.includer = l.includer
            and d.included = l.included
    left join stored_file_commits as a
        on d.release = a.release and d.change = a.change and d.includer = a.path
    left join stored_file_commits as b
        on d.release = b.release and d.change = b.change and d.included = b.path
)

select
    t.*,
    c.commit_subject,
    c.commit_url
from traced as t
left join stored_subjects as c on t.release = c.release and t.commit = c.commit
