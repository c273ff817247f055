"""A C and C++ preprocessor that follows only directives, and says where it cannot decide.

A file's directives are compiled once into a program, which is a flat list of steps. A walk runs
those programs for one translation unit, with its flags and macros, and records the includes that it
takes. A condition is undecided if it depends on something that is not at hand, such as a generated
header. The walk then follows its best guess, and records the cause.
"""
