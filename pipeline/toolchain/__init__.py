"""Running a project's compilers and its CMake in a scratch copy, when its user asks for that.

The sandbox is a temporary folder with a copy of the checkout. Every compiler and build runs there,
and Landlock keeps it from writing anywhere else. A launcher records each compilation and link.
"""
