"""What a build tells of itself: its compile commands, and the flags in them."""
