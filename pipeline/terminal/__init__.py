"""What all commands share: their flags, and the forms of their output."""
