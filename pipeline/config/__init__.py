"""The home and its settings, with the patterns and the order of releases that these give.

The home is the folder that holds doxtrend.toml, the store, the caches and the warehouse.
"""
