"""A C and C++ preprocessor that follows only directives, and says where it cannot decide."""
