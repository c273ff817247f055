"""Reading a release of Doxygen's output."""
