"""Prints each ratio, measured side by side, as the table of docs/performance.md."""

import os
import tempfile
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from benchmarks.cases import CASES, Bench, own_source
from benchmarks.measure import Result

_COLUMNS = ("work", "time", "peak memory", "against", "ratio", "target")


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; default: all")
    parser.add_argument(
        "--source", type=Path, action="append", default=[], help="a folder of your own to measure"
    )
    parser.add_argument("--repeat", type=int, default=3, help="runs to take the median of")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - CASES.keys():
        parser.error(f"there is no case {min(unknown)}")
    cases = [CASES[name] for name in arguments.cases or ([] if arguments.source else CASES)]
    cases += [partial(own_source, source=source.absolute()) for source in arguments.source]
    corpus = os.environ.get("DOXTREND_CORPUS")
    print(f"| {' | '.join(_COLUMNS)} |\n{'|---' * len(_COLUMNS)}|")
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(Path(scratch), Path(corpus) if corpus else None, arguments.repeat)
            for result in case(bench):
                print(f"| {' | '.join(_cells(result))} |", flush=True)


def _cells(result: Result) -> list[str]:
    work, cost, against, baseline, target = result
    cells = [work, f"{cost.seconds:.2f} s", f"{cost.peak_bytes / 1e6:,.0f} MB"]
    if baseline is None:
        return [*cells, "", "", ""]
    ratio = cost.seconds / baseline.seconds
    verdict = f"{target:g}, {'met' if ratio <= target else 'missed'}" if target else ""
    return [*cells, f"{against}, {baseline.seconds:.2f} s", f"{ratio:.3g}", verdict]


if __name__ == "__main__":
    main()
