"""Running only the probes that have not been run before."""

import json
import os
from collections import OrderedDict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from doxtrend.pipeline.cpp.scan_cache import SavedValues
from doxtrend.pipeline.ingest.source.compiler.libraries import Libraries
from doxtrend.pipeline.ingest.source.compiler.probing import Probe, Probed, run_probe
from doxtrend.pipeline.system.code_versions import version_of
from doxtrend.pipeline.system.digests import digest
from doxtrend.pipeline.system.workers import cores_for

_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "SDKROOT", "PATH")
_KEPT_IN_MEMORY = 8

# The releases of a project mostly ask the same. Each answer has the stamps of its files.
_in_memory: OrderedDict[bytes, tuple[str, Libraries]] = OrderedDict()


class Memory:
    """A cache of probes, which holds while the compiler and its headers are unchanged."""

    def __init__(self, saved: SavedValues, check_time: Callable[[], None]) -> None:
        self._saved, self._check_time = saved, check_time

    def libraries(self, probes: Iterable[Probe]) -> dict[Probe, Libraries]:
        found = {probe: self._recalled(probe) for probe in dict.fromkeys(probes)}
        new = [probe for probe, answer in found.items() if answer is None]
        pool = ThreadPoolExecutor(cores_for(None))
        try:
            for probe, probed in zip(new, pool.map(run_probe, new), strict=True):
                self._check_time()
                found[probe] = answer = Libraries(probe, probed)
                head = json.dumps([_remember(answer), probed.failures])
                self._saved.put(_key(probe), head.encode() + b"\n" + probed.output)
        finally:
            pool.shutdown(cancel_futures=True)
        return {probe: answer for probe, answer in found.items() if answer}

    def _recalled(self, probe: Probe) -> Libraries | None:
        stamps, answer = _in_memory.get(_key(probe), (None, None))
        if answer is None and (value := self._saved.get(_key(probe))):
            head, _, output = value.partition(b"\n")
            stamps, failures = json.loads(head)
            answer = Libraries(probe, Probed(output, failures))
        if answer is None or _stamps(answer) != stamps:
            return None
        _remember(answer)
        return answer


def _key(probe: Probe) -> bytes:
    variables = [os.environ.get(name) for name in _VARIABLES]
    return digest(version_of(__name__), probe, variables).encode()


def _remember(answer: Libraries) -> str:
    stamps = _stamps(answer)
    _in_memory[_key(answer.probe)] = stamps, answer
    if len(_in_memory) > _KEPT_IN_MEMORY:
        _in_memory.popitem(last=False)
    return stamps


def _stamps(answer: Libraries) -> str:
    """Digests the times of the files that were read, and of the folders that may gain one."""
    probe = answer.probe
    folders = {*probe.folders, *(file.rpartition("/")[0] for file in answer.files)}
    missing = [str(Path(folder, name)) for name in answer.failures for folder in probe.folders]
    paths = (probe.compiler.command[0], *sorted(folders), *answer.files, *missing)
    return digest(list(map(_stamp, paths)))


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns
