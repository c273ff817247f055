"""The stored tables that come from the scans of files, whether of listings or of code."""

from collections.abc import Container
from typing import Any

import polars as pl

from doxtrend.pipeline.cpp.scans import Listing
from doxtrend.pipeline.model.release import table_of
from doxtrend.pipeline.system.faults import Fault


def file_row(path: str, listing: Listing | None) -> dict[str, object]:
    """Starts a row of `files`. The columns that a reader does not add are NULL."""
    sizes = {
        name: listing and getattr(listing, name) for name in ("lines", "code_bytes", "code_digest")
    }
    return {"path": path, "is_path_guessed": False, **sizes}


def listing_tables(
    listings: dict[str, Listing], generated: Container[str] = ()
) -> dict[str, pl.DataFrame]:
    """Makes the tables of the listings. The files in `generated` count as generated anyway."""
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
