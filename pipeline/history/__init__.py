"""Comparing a release with its predecessor: renames, changed lines and lost includes."""
