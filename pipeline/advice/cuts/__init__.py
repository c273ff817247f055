"""Which includes can be cut, and with which edits. docs/advice.md has the method."""
