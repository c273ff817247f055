"""What the kinds of advice share, and a folder for each kind. kinds.py lists them."""
