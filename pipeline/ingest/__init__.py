"""Getting releases from their sources, and reading them into the tables that the store keeps."""
