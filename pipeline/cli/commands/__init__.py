"""One module per command. Its `execute` returns the exit status."""
