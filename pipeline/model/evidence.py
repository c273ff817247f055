"""The one kind of evidence that is none of Doxygen's formats."""

SOURCE = "source"  # The release was read from its code.
