"""Releases that are source code, on which doxtrend runs Doxygen itself."""
