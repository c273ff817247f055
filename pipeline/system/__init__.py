"""Files, hashes, processes and errors. Nothing here knows of C++ or of releases."""
