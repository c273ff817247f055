"""The stored tables that come from the scans of files, whether of listings or of code."""

from collections.abc import Container
from typing import Any

import polars as pl

from doxtrend.pipeline.cpp.scans import Listing
from doxtrend.pipeline.model.release import table_of
from doxtrend.pipeline.system.faults import Fault


def listing_tables(
    listings: dict[str, Listing], generated: Container[str] = ()
) -> dict[str, pl.DataFrame]:
    """The files in `generated` are known to be so, whatever their text says."""
    lines = [(p, one.digests, one.undocumented_digests) for p, one in listings.items()]
    names = [(p, one.names) for p, one in listings.items() if isinstance(one.names, str)]
    faults = [(p, *x.names) for p, x in listings.items() if isinstance(x.names, Fault)]
    rows: dict[str, list[Any]] = {"listings": lines, "names": names, "scan_faults": faults}
    rows["iwyu_pragmas"] = [(p, *found) for p, x in listings.items() for found in x.iwyu_pragmas]
    rows["generated_files"] = [
        (p,) for p, x in listings.items() if x.is_generated or p in generated
    ]
    return {name: table_of(name, found) for name, found in rows.items()}
