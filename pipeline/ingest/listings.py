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
    files = listings.items()
    rows: dict[str, list[Any]] = {
        "listings": [(path, one.digests, one.undocumented_digests) for path, one in files],
        "feature_macros": [(path, macro) for path, one in files for macro in one.feature_macros],
        "iwyu_pragmas": [(path, *pragma) for path, one in files for pragma in one.iwyu_pragmas],
        "generated_files": [
            (path,) for path, one in files if one.is_generated or path in generated
        ],
    }
    return {name: table_of(name, found) for name, found in rows.items()}


def name_tables(listings: dict[str, Listing]) -> dict[str, pl.DataFrame]:
    names = [(path, one.names) for path, one in listings.items() if isinstance(one.names, str)]
    faults = [(path, *one.names) for path, one in listings.items() if isinstance(one.names, Fault)]
    return {"names": table_of("names", names), "scan_faults": table_of("scan_faults", faults)}
