"""Graph metrics of one release."""
