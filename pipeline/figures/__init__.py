"""The figures of one release: depth, reach, costs and savings."""
