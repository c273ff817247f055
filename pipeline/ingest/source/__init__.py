"""Reading a release of source code: each file is scanned once, and each unit is walked."""
