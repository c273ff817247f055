-- The rows of hotspot_headers for some releases. With a day in `the_since`, only the changes from
-- that day on count. docs/metrics.md explains the weights and the forecast.
-- Weights are decimals, so that sums do not depend on their order.
create macro internal.ranked_headers(the_project, the_releases, the_since) as table
    with wanted as materialized (
        select
            r.release,
            r.period,
            r.released_at,
            -- Versions rank by commits only until there are enough of them.
            (r.period is not null or r.earlier_releases < 2) and r.release in (
                select a.release from file_activity as a
                where a.project = the_project and list_contains(the_releases, a.release)
            ) as by_commits
        from releases as r
        where r.project = the_project and list_contains(the_releases, r.release)
    ),

    history as materialized (
        select * from internal.lineage(the_project, the_releases)
    ),

    headers as materialized (
        select
            release,
            path,
            file_id,
            lines
        from files
        where project = the_project and kind = 'header'
    ),

    step_weights as (
        select
            w.release,
            h.ancestor,
            pow(0.7, h.steps)::decimal(18, 17) as by_steps,
            case
                when w.period is null then by_steps
                else pow(0.5, greatest(w.released_at::date - a.released_at::date, 0) / 365)
            end::decimal(18, 17) as weight
        from history as h
        inner join wanted as w on h.release = w.release
        inner join releases as a on a.project = the_project and h.ancestor = a.release
        where
            (h.steps < 100 or (w.period is not null and not w.by_commits))
            and (the_since is null or a.released_at >= the_since::date)
    ),

    steps as (
        select
            f.file_id,
            c.release,
            c.is_changed
        from churn as c
        inner join headers as f on c.release = f.release and c.path = f.path
        where c.project = the_project and c.previous_path is not null and c.is_changed is not null
    ),

    of_steps as (
        select
            s.file_id,
            w.release,
            coalesce(sum(w.weight) filter (where s.is_changed), 0)::double
            / sum(w.weight)::double as rate,
            coalesce(sum(w.by_steps) filter (where s.is_changed), 0)::double as changes,
            sum(w.by_steps)::double as steps
        from steps as s
        inner join step_weights as w on s.release = w.ancestor
        group by all
    ),

    day_weights as materialized (
        select
            w.release,
            h.ancestor,
            d.day,
            d.commits,
            pow(0.5, (max(d.day) over (partition by w.release) - d.day) / 365)::decimal(18, 17)
                as weight
        from history as h
        inner join wanted as w on h.release = w.release and w.by_commits
        inner join internal.commit_days as d on d.project = the_project and h.ancestor = d.release
        where d.path is null and (the_since is null or d.day >= the_since::date)
    ),

    all_commits as (
        select
            release,
            sum(weight * commits)::double as commits
        from day_weights
        group by all
    ),

    of_commits as (
        select
            f.file_id,
            w.release,
            sum(w.weight * d.commits)::double as commits
        from internal.commit_days as d
        inner join headers as f on d.release = f.release and d.path = f.path
        inner join day_weights as w on d.release = w.ancestor and d.day = w.day
        where d.project = the_project
        group by all
    ),

    scored as (
        select
            h.*,
            w.by_commits,
            case
                when not w.by_commits then s.rate
                when a.commits is not null then coalesce(c.commits / t.commits, 0)
            end as change_rate,
            change_rate * h.rebuild_cost as score,
            -- A header without a listing counts as 100 lines.
            (coalesce(s.changes, 0) + 0.3) / (coalesce(s.steps, 0) + 1)
            * pow(greatest(coalesce(f.lines, 100), 1) / 100, 0.75) as expected_changes,
            1 - exp(-expected_changes) as change_chance
        from header_impact as h
        inner join wanted as w on h.release = w.release
        inner join headers as f on h.release = f.release and h.path = f.path
        left join file_activity as a
            on h.project = a.project and h.release = a.release and h.path = a.path
        left join of_steps as s on f.file_id = s.file_id and h.release = s.release
        left join of_commits as c on f.file_id = c.file_id and h.release = c.release
        left join all_commits as t on h.release = t.release
        where h.project = the_project
    )

    select
        project,
        release,
        row_number() over (
            partition by release
            order by score desc nulls last, rebuild_cost desc nulls last, path asc
        ) as rank,
        path,
        score,
        change_rate,
        rebuild_cost,
        change_chance,
        change_chance * rebuild_bytes as expected_bytes,
        case when by_commits then 'commits' else 'releases' end as rate_of
    from scored
