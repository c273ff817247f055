"""Proving and timing a plan with the project's own build, in a scratch copy."""
