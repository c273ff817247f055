"""The figures of one release: depth, reach, costs and savings. docs/metrics.md defines them.

sizes.py builds the graph with its sizes, and metrics.py sums them over each file's reach, which is
all that the file includes. Savings come from dominator trees: see savings.py.
"""
