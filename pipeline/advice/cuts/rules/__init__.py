"""Every reason not to cut an include. The first rule that objects gives the verdict.

Each rule is asked at one stage of planning a cut, which its module names. Its docstring has
an example, in which the include marked `// stays` is the one that the rule keeps.
"""

from doxtrend.pipeline.advice.cuts.rules import on_include, on_loss, on_repair

RULES = (
    on_include.includer_without_listing,
    on_include.forced_include,
    on_include.iwyu_keeps_it,
    on_include.own_header,
    on_include.under_a_condition,
    on_include.umbrella_header,
    on_include.pasted_text,
    on_include.pasted_includer,
    on_include.unknown_header,
    on_include.header_of_the_language,
    on_include.before_a_c_library,
    on_include.precompiled_header,
    on_include.configuration_header,
    on_include.only_extensions,
    on_include.implementation,
    on_include.switched_by_the_includer,
    on_include.used,
    on_include.generated_includer,
    on_include.in_a_cycle,
    on_include.includer_counts_its_lines,
    on_include.header_with_an_effect,
    on_loss.unknown_file_above,
    on_repair.place_matters,
    on_repair.no_safe_place,
    on_repair.repair_of_a_generated_file,
    on_repair.repair_moves_counted_lines,
    on_repair.same_header_again,
    on_repair.does_not_stand_alone,
    on_repair.only_in_some_builds,
    on_repair.iwyu_forbids_it,
    on_loss.unknown_header_below,
    on_loss.feature_macros_below,
    on_loss.effect_below,
    on_loss.streams_at_start_up,
    on_loss.found_by_lookup,
    on_loss.hidden_in_a_skipped_branch,
    on_loss.name_that_nothing_declares,
    on_loss.unknown_standard_name,
    on_loss.needed_before_an_include,
    on_loss.used_above_an_include,
    on_loss.includer_in_another_build,
)
