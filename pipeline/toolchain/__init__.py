"""Running a project's compilers and its CMake in a scratch copy, when its user asks for that."""
