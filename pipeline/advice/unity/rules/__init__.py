"""The rules of unity builds, in the order in which they are asked."""

from doxtrend.pipeline.advice.unity.rules import on_pair, on_source
from doxtrend.pipeline.advice.unity.rules.rule import PairRule, SourceRule

SOURCE_RULES: tuple[SourceRule, ...] = (
    on_source.not_understood,
    on_source.included_elsewhere,
    on_source.runs_at_start_up,
    on_source.knows_its_unit,
    on_source.own_operator,
    on_source.replaceable,
)
PAIR_RULES: tuple[PairRule, ...] = (
    on_pair.rival_names,
    on_pair.macros_and_pragmas,
    on_pair.state_in_a_header,
    on_pair.header_without_a_guard,
    on_pair.library_beside_other_code,
    on_pair.member_of_an_archive,
)
