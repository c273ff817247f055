"""What writes the data files that doxtrend ships. They need g++."""
