"""One small reader per Doxygen format, all giving the same observations."""
