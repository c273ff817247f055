"""Questions put to the warehouse."""
