"""Asking an installed compiler for its macros, its folders, and the headers of libraries.

A probe is one run of the preprocessor on a text that includes every external header. Its transcript
shows each file that the compiler entered, with its code and macros. Each such reading of a file is
an entry, and a set of entries is a number with a bit for each.
"""
