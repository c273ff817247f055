"""Planning a faster build: which sources to compile together, and what to precompile."""
