"""Which sources to compile together."""
