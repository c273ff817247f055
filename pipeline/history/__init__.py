"""Comparing a release with the one before it."""
