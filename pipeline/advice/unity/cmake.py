"""A plan as a file of CMake code, which stays safe while the project moves on."""

from collections.abc import Iterator
from pathlib import Path
from string import Template

from doxtrend.pipeline.advice.precompile.cmake import (
    header_commands,
    is_cmake_target,
    quoted_source,
)
from doxtrend.pipeline.advice.unity.plan import GROUP_PREFIX, Plan, TargetPlan
from doxtrend.pipeline.text.escaping import printable

OPTION = "DOXTREND_SPEEDUP"


class _Text(Template):
    delimiter = "@"  # CMake has its own use for the dollar sign.


def cmake_text(plan: Plan, comment: str, option: str = OPTION) -> str:
    """`option` turns the plan off."""
    lines = [line for target in plan.changes for line in _of_target(target)]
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
    return _Text(text).substitute(comment=printable(comment), option=option, plan=body)


def _name_of(target: TargetPlan) -> str:
    return target.name if is_cmake_target(target.name) else "${PROJECT_NAME}"


def _of_target(target: TargetPlan) -> Iterator[str]:
    name = _name_of(target)
    if not is_cmake_target(target.name):
        yield "# The build has named no target, so put the name of yours for ${PROJECT_NAME}."
    yield f"if(TARGET {name})"
    for number, members in target.members().items():
        for source in members:
            path = quoted_source(source.cmake_path)
            yield f"  doxtrend_group({name} {GROUP_PREFIX}{number} {path})"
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
