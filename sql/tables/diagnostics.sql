-- One row per finding about a release. Most come from the steps. The others follow from the
-- tables: gaps in Doxygen's output, changes of evidence, and advice that is yet to be made.
with evidence as (
    select
        r.project,
        r.release,
        any_value(r.build_cost) is not null as has_includes,
        any_value(r.cost_unit) as cost_unit,
        count(*) as files,
        list(f.path order by f.path) filter (where f.evidence is null) as unknown,
        list(f.path order by f.path) filter (where f.lines is null) as unlisted,
        'Set SHOW_INCLUDE_FILES = YES, ENABLE_PREPROCESSING = YES, EXTRACT_ALL = YES and'
        || ' SOURCE_BROWSER = YES in the Doxyfile, or GENERATE_XML = YES.' as remedy
    from stored_releases as r
    inner join stored_files as f on r.release = f.release
    -- A file of source code that was not read has a finding of its own.
    where r.evidence != ['source']
    group by r.project, r.release
),

gaps as (
    select
        *,
        len(unknown) = files
        and release not in (select i.release from stored_includes as i) as says_nothing
    from evidence
),

steps as (
    select
        r.*,
        earlier.evidence as previous_evidence
    from stored_releases as r
    inner join releases as earlier
        on r.project = earlier.project and r.previous_release = earlier.release
),

listed_once as (
    select
        s.project,
        s.release,
        s.previous_release,
        list(p.path order by p.path) as paths
    from steps as s
    inner join stored_pairs as p on s.release = p.release
    inner join stored_files as later on p.release = later.release and p.path = later.path
    inner join files as earlier
        on
            s.project = earlier.project and s.previous_release = earlier.release
            and p.previous_path = earlier.path
    where p.fate in ('kept', 'renamed') and (later.lines is null) != (earlier.lines is null)
    group by all
),

derived (project, release, code, message) as (
    select
        project,
        release,
        'no_include_evidence',
        'This output says nothing about includes. ' || remedy
    from gaps
    where says_nothing
    union all
    select
        project,
        release,
        'incomplete_includes',
        format(
            'The includes of {:,} of {} are not fully known ({}). {}',
            len(unknown), internal.counted(files, 'file'), internal.abridged(unknown), remedy
        )
    from gaps
    where unknown is not null and not says_nothing
    union all
    select
        project,
        release,
        'missing_listings',
        format(
            'No listing for {} ({}), so {}. SOURCE_BROWSER = YES in the Doxyfile adds them.',
            internal.counted(len(unlisted), 'file'),
            internal.abridged(unlisted),
            if(cost_unit = 'lines', 'they add nothing to costs', 'costs count files')
        )
    from gaps
    where unlisted is not null and has_includes
    union all
    select
        project,
        release,
        'evidence_change',
        format(
            'The evidence was {} in {} and is now {}. Only what both can tell is compared.',
            array_to_string(previous_evidence, ', '),
            previous_release,
            array_to_string(evidence, ', ')
        )
    from steps
    where evidence != previous_evidence
    union all
    select
        project,
        release,
        'listing_change',
        format(
            'Only one of {} and {} has a listing of {}, so their sizes do not compare.',
            previous_release, release, internal.abridged(paths)
        )
    from listed_once
    union all
    select
        project,
        release,
        'advice_deferred',
        'The advice for this release is not there yet. A command such as `doxtrend cuts --release '
        || release || '` makes it.'
    from stored_releases
    where not is_advised
    union all
    select
        r.project,
        r.release,
        'other_predecessor',
        below.release || ' is dated later, so ' || r.release || ' is compared with '
        || coalesce(r.previous_release, 'no release') || '.'
    from releases as r
    inner join releases as below on r.project = below.project and r.ordinal = below.ordinal + 1
    where is_pending(r.project, r.release) and r.previous_release is distinct from below.release
)

select
    *,
    internal.severity(code) as severity
from (
    select
        project,
        release,
        code,
        path,
        message
    from stored_diagnostics
    union all by name
    select * from derived
) as findings
order by project, release, severity, code, path, message
