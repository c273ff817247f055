"""Reconciling observations into one list of files and one of includes."""
