"""The Parquet store, which is the truth, and the cache derived from it."""
