"""What a derived step is, and the one runner of all steps."""
