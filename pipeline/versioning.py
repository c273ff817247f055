"""Numbers to raise with a change of behaviour, so that old results are made again."""

# Of readers/, normalise/ and analysis/. Releases whose source is still there are read again.
READER_VERSION = 1

# Of history/, sql/, the schema and the report. Comparisons and the warehouse are made again.
MODEL_VERSION = 1
