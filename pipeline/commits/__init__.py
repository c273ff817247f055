"""Which commits lie between two releases of a git source, and what each did to the includes."""
