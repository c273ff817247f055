"""Compiling in a scratch copy with the user's own compiler, and comparing the objects."""
