"""Reading the text of C and C++ files, without a compiler or a build.

scans.py finds what one file tells on its own: its directives, its size and its lines. The name
scanner adds the names that it declares and uses, which only advice needs. preprocessor/ follows the
directives of a whole translation unit.
"""
