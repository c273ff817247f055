"""What was scanned before, under a hash of exactly that text, for all releases and runs."""

import base64
import hashlib
import json
from collections import OrderedDict
from pathlib import Path
from typing import Self

from doxtrend.pipeline.cpp.directives import Condition, Directive
from doxtrend.pipeline.cpp.inclusions import Inclusion
from doxtrend.pipeline.cpp.saved_values import SavedValues
from doxtrend.pipeline.cpp.scans import Listing, Scan, scan
from doxtrend.pipeline.model.limits import REMEMBERED_FILES
from doxtrend.pipeline.system.code_versions import version_of
from doxtrend.pipeline.system.faults import Fault

SCAN_CACHE_PATTERN = r"scans-\w+\.sqlite(?:-journal)?"

_remembered: OrderedDict[bytes, Scan] = OrderedDict()


def scan_cache_name() -> str:
    return f"scans-{version_of(__name__)}.sqlite"


class ScanCache:
    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder, only this process remembers the scans."""
        # The answers of compilers are kept in the same file.
        self.saved = SavedValues(folder and folder / scan_cache_name())

    def __enter__(self) -> Self:
        self.saved.open()
        return self

    def __exit__(self, *_: object) -> None:
        self.saved.close()

    def scan(self, text: bytes, *, with_names: bool) -> Scan:
        """`text` is UTF-8 with line feeds."""
        key = hashlib.sha256(text).digest()
        found = _remembered.get(key)
        if found is None or (with_names and not found.has_names):
            found = _decoded(value) if (value := self.saved.get(key)) else None
        if found is None or (with_names and not found.has_names):
            found = scan(text, with_names=with_names)
            if isinstance(found.listing.names, Fault):  # The fault may pass.
                return found
            if self.saved.is_open:
                self.saved.put(key, _encoded(found))
        _remembered[key] = found
        if len(_remembered) > REMEMBERED_FILES:
            _remembered.popitem(last=False)
        return found


def _encoded(found: Scan) -> bytes:
    """The names are JSON already, and so follow the rest on a line of their own."""
    listing, inclusions, pragmas, *rest = found
    fields = [listing._replace(names=None), inclusions, list(pragmas.items()), *rest]
    outline = json.dumps(fields, default=lambda digests: base64.b64encode(digests).decode())
    return f"{outline}\n{listing.names or ''}".encode()


def _decoded(value: bytes) -> Scan:
    outline, _, names = value.decode().partition("\n")
    (whole, bare, *rest), inclusions, pragmas, directives, has_names = json.loads(outline)
    digests = base64.b64decode(whole), None if bare is None else base64.b64decode(bare)
    return Scan(
        Listing(*digests, *rest)._replace(names=names or None),
        [Inclusion(a, b, c, Condition(how), *others) for a, b, c, how, *others in inclusions],
        dict(pragmas),
        list(map(Directive._make, directives)),
        has_names,
    )
