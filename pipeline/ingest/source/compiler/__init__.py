"""Asking an installed compiler for its macros, its folders, and the headers of libraries."""
