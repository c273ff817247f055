"""What externals weigh: the bytes that a compiler reads for them."""
