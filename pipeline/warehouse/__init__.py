"""Building, checking and publishing the DuckDB file.

A model is a query in sql/ that fills one table from the steps' cached tables. A build starts as a
copy of the last one, and gains only the releases that are new. It is published by swapping a link,
so a reader never sees half of one.
"""
