"""Proving cuts with the user's own compiler, in a scratch copy."""
