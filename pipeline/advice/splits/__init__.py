"""Which headers to split, so that most of their includers no longer pay for a part."""
