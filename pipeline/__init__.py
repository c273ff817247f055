"""The logic of doxtrend. Private: the public surface is the command line and the tables."""
