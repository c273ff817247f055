"""The store, which keeps what was read of each release as Parquet, and the cache derived from it.

The store is the only data that cannot be made again. A release is a folder of tables with a
manifest: see table_folder.py. selection.py chooses the releases that the warehouse shows, and
placed.py joins each with the settings and neighbours that its steps need.
"""
