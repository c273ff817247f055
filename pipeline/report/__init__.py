"""The HTML report: one self-contained file for each project, and an index of them.

Python packs the data of each release and of each pair of releases into parts, which are cached
between runs. The scripts in static/ unpack a part when the page needs it, and draw everything.
"""
