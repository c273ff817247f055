"""Finding the releases in a source, and getting at their files.

A kind of source, such as git or the web, answers a `Lookup` with a `Discovery`, which has a tree of
files for each release. A glance at a tree gives its fingerprint without reading it. layout.py finds
the releases in any folder, whichever kind of source has it.
"""
