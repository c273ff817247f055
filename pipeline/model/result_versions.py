"""Numbers to raise with a change of behaviour, so that old results are made again."""

# Of readers/, cpp/ and normalise/. Releases whose source is still there are read again.
READER_VERSION = 5

# Of commits/. The commits of each git source that is still there are read again.
COMMITS_VERSION = 2

# Of all that is derived from the store: the cache, the warehouse and the reports.
MODEL_VERSION = 6
