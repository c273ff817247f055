"""Finding releases, and getting at the files in them."""
