"""Generated projects, as texts by path."""

import random

_CORE = 100
_MODULE = 250
_MODULE_HEADERS = 125
_INCLUDES = 8
_LINES = 30


def modular(files: int) -> dict[str, str]:
    """Modules of one size on a common core, so reach per unit does not grow with the project."""
    chance = random.Random(0)
    core = [f"core/c{n}.h" for n in range(_CORE)]
    choices = {path: core[:n] for n, path in enumerate(core)}
    for number in range(files - _CORE):
        module, place = divmod(number, _MODULE)
        headers = [f"m{module}/h{n}.h" for n in range(min(place, _MODULE_HEADERS))]
        name = f"h{place}.h" if place < _MODULE_HEADERS else f"s{place}.cpp"
        choices[f"m{module}/{name}"] = core + headers
    return {
        path: _text(path, chance.sample(below, min(len(below), _INCLUDES)))
        for path, below in choices.items()
    }


def chain(depth: int) -> dict[str, str]:
    paths = [f"h{n}.h" for n in range(depth + 1)]
    return {path: _text(path, paths[n + 1 : n + 2]) for n, path in enumerate(paths)}


def cycle(files: int) -> dict[str, str]:
    paths = [f"h{n}.h" for n in range(files)]
    return {path: _text(path, [paths[n - 1]]) for n, path in enumerate(paths)}


def _text(path: str, includes: list[str]) -> str:
    lines = [f'#include "{name}"' for name in includes]
    return "\n".join(lines + [f"int f{n}(); // {path}" for n in range(_LINES)])
