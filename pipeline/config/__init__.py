"""The home and its settings, with the patterns and the order of releases that these give."""
