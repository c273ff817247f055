"""A run: what to read, where to read it, and what came of it."""
