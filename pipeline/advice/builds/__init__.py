"""Planning a faster build: which sources to compile together, and what to precompile.

A group is a set of sources in one unity file. A job is one run of the compiler, on a group or on a
single source. A line is one include in a precompiled header. costs.py prices jobs and lines in
bytes, rules.py finds sources that clash, and planner.py picks the cheapest plan greedily.
"""
