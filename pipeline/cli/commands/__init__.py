"""One module for each command, with a click command of its own name."""
