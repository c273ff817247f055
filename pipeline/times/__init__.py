"""The times that a build has left in its folder: reading, storing and summing them."""
