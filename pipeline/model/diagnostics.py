"""Findings about the input, and the severity of each kind. docs/inputs.md has the remedies."""

from typing import NamedTuple

SEVERITIES = {
    "release_failed": "error",
    "store_damaged": "error",
    "damaged_file": "warning",
    "file_too_large": "warning",
    "unsafe_member": "warning",
    "no_include_evidence": "warning",
    "incomplete_includes": "warning",
    "uncertain_includes": "warning",
    "evidence_conflict": "warning",
    "direction_assumed": "warning",
    "duplicate_path": "warning",
    "ambiguous_include": "warning",
    "generated_include": "warning",
    "compiler_not_asked": "warning",
    "unset_option": "warning",
    "scope_change": "warning",
    "settings_change": "warning",
    "too_many_lost_includes": "warning",
    "advice_limit": "warning",
    "advice_failed": "warning",
    "step_failed": "warning",
    "no_component": "warning",
    "several_components": "warning",
    "unknown_component": "warning",
    "cycle_not_searched": "info",
    "older_commits": "info",
    "self_include": "info",
    "stale_page": "info",
    "other_site": "info",
    "cut_graphs": "info",
    "missing_listings": "info",
    "missing_units": "info",
    "evidence_change": "info",
    "listing_change": "info",
    "other_predecessor": "info",
    "commits_unknown": "info",
    "activity_unknown": "info",
    "advice_deferred": "info",
    "times_of_other_code": "info",
}

SELF_INCLUDE = "It includes itself, or a system header of its own name. That is no edge."


def ambiguity(spelled: str) -> str:
    """The cause of a possible include that only its name suggests."""
    return f"the include of {spelled} is ambiguous"


class Diagnostic(NamedTuple):
    code: str
    path: str | None
    message: str
