"""What advice knows of the libraries that a compiler was asked about."""
