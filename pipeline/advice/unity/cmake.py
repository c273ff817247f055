"""A plan as a file of CMake code, which stays safe while the project moves on."""

from collections.abc import Iterator
from pathlib import Path
from string import Template

from doxtrend.pipeline.advice.precompile.cmake import (
    header_commands,
    is_cmake_target,
    quoted,
    quoted_source,
)
from doxtrend.pipeline.advice.unity.doubts import group_name
from doxtrend.pipeline.advice.unity.plan import Plan, Source, TargetPlan
from doxtrend.pipeline.text.escaping import printable

OPTION = "DOXTREND_SPEEDUP"
# In the top folder, this CMake text tells one kind of build from another.
CONFIGURATION = (
    "${CMAKE_SYSTEM_NAME} ${CMAKE_C_COMPILER_ID}/${CMAKE_CXX_COMPILER_ID} ${CMAKE_BUILD_TYPE}"
)


class _Text(Template):
    delimiter = "@"  # CMake has its own use for the dollar sign.


def cmake_text(plan: Plan, comment: str, option: str = OPTION) -> str:
    """`option` turns the plan off."""
    lines = list(_comparison_with_the_proof(plan))
    lines += [line for target in plan.changes for line in _of_target(plan, target)]
    pools = {target.pool: target for target in plan.changes if target.pool}
    for number, model in pools.items():
        names = " ".join(_name_of(target) for target in plan.changes if target.pool == number)
        commands = header_commands("${owner}", model.header, is_cpp=model.is_cpp)
        lines += [f"doxtrend_choose_owner(owner users {names})", "if(owner)"]
        lines += [*(f"  {line}" for line in commands), "endif()"]
        lines += ["foreach(user IN LISTS users)"]
        lines += ["  target_precompile_headers(${user} REUSE_FROM ${owner})", "endforeach()"]
    text = Path(__file__).with_name("plan.cmake").read_text(encoding="utf-8")
    body = "\n".join(f"    {line}" for line in lines)
    return _Text(text).substitute(
        comment=printable(comment), option=option, configuration=CONFIGURATION, plan=body
    )


def _name_of(target: TargetPlan) -> str:
    return target.name if is_cmake_target(target.name) else "${PROJECT_NAME}"


def _comparison_with_the_proof(plan: Plan) -> Iterator[str]:
    """Only a build like the proved one gets the groups that pass over a doubt."""
    if plan.doubts and any(_groups(plan, one) != _sure_groups(plan, one) for one in plan.changes):
        evidence = plan.doubts.evidence
        names = dict.fromkeys(one.name for one in plan.changes if one.groups)
        yield f"doxtrend_compare_with_the_proof(is_as_proved {quoted(evidence.configuration)}"
        yield from (f"  {name} {evidence.types[name]}" for name in names if name in evidence.types)
        yield ")"


def _groups(plan: Plan, target: TargetPlan) -> list[str]:
    return [
        _grouping(target, plan.name_of(number, members), source)
        for number, members in target.members().items()
        for source in members
    ]


def _sure_groups(plan: Plan, target: TargetPlan) -> list[str]:
    if not plan.doubts:
        return _groups(plan, target)
    lines = []
    for number, members in target.members().items():
        sources = {source.path: source for source in members}
        for place, part in enumerate(plan.doubts.sure_parts(list(sources)), start=1):
            name = group_name(number if len(part) == len(members) else f"{number}_{place}")
            lines += [_grouping(target, name, sources[path]) for path in part]
    return lines


def _grouping(target: TargetPlan, group: str, source: Source) -> str:
    return f"doxtrend_group({_name_of(target)} {group} {quoted_source(source.cmake_path)})"


def _of_target(plan: Plan, target: TargetPlan) -> Iterator[str]:
    name = _name_of(target)
    if not is_cmake_target(target.name):
        yield "# The build has named no target, so put the name of yours for ${PROJECT_NAME}."
    yield f"if(TARGET {name})"
    proved, sure = _groups(plan, target), _sure_groups(plan, target)
    if proved == sure:
        yield from (f"  {line}" for line in proved)
    else:
        yield from ("  if(is_as_proved)", *(f"    {line}" for line in proved))
        yield from ("  else()", *(f"    {line}" for line in sure), "  endif()")
    if target.header:
        for source in target.sources:
            if reason := target.skips.get(source.path):
                yield f"  # {printable(reason)}"
                yield f"  doxtrend_skip_header({name} {quoted_source(source.cmake_path)})"
            else:
                yield f"  doxtrend_allow_header({name} {quoted_source(source.cmake_path)})"
    if target.header and not target.pool:
        yield from (f"  doxtrend_prepare_header({name} is_ready)", "  if(is_ready)")
        yield from (
            f"    {line}" for line in header_commands(name, target.header, is_cpp=target.is_cpp)
        )
        yield "  endif()"
    yield "endif()"
