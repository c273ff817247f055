"""Advice on making a build faster. Each kind has a folder here, and kinds.py lists them.

The modules at this level work out what each file needs, from names alone and without a compiler. A
node is a project file or an external header. A file's reach is all the nodes that it includes,
directly or not. A need is a name that a file uses, with the nodes that can provide it.

codebase.py indexes the declarations, uses.py finds the names that each file uses, and needs.py
turns those into needs. survey.py bundles the results for the kinds of advice, and pricing.py says
what a change of reach would save.
"""
