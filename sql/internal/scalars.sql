-- These three macros word numbers and lists in messages, as text/wording.py does for commands.
create macro internal.counted(number, noun) as
format('{:,} {}{}', number, noun, if(number = 1, '', 's'));

create macro internal.abridged(names, most := 3) as
array_to_string(names[:most], ', ')
|| if(len(names) > most, format(' and {:,} more', len(names) - most), '');

create macro internal.percentage(share) as
if(share > 0 and share < 0.0005, format('{:.1g}%', 100 * share), format('{:.1f}%', 100 * share));

-- While the includes of some file are unknown, a count is a lower bound, and 0 tells nothing.
create macro internal.known_count(number, whole, coverage) as
if(whole is not null and (number > 0 or coverage = 1), number, null);

-- The severity of each kind of diagnostic. docs/inputs.md has the remedies.
create macro internal.severity(code) as
case
    when code in (
        'release_failed',
        'store_damaged'
    ) then 'error'
    when code in (
        'advice_failed',
        'advice_limit',
        'ambiguous_include',
        'compiler_not_asked',
        'damaged_file',
        'direction_assumed',
        'duplicate_path',
        'evidence_conflict',
        'file_too_large',
        'generated_include',
        'incomplete_includes',
        'no_component',
        'no_include_evidence',
        'scope_change',
        'settings_change',
        'several_components',
        'step_failed',
        'too_many_lost_includes',
        'uncertain_includes',
        'unknown_component',
        'unsafe_member',
        'unset_option'
    ) then 'warning'
    when code in (
        'activity_unknown',
        'advice_deferred',
        'commits_unknown',
        'cut_graphs',
        'cycle_not_searched',
        'evidence_change',
        'listing_change',
        'missing_listings',
        'missing_units',
        'older_commits',
        'other_predecessor',
        'other_site',
        'self_include',
        'stale_page',
        'times_of_other_code'
    ) then 'info'
end;
