"""Reading the times that a build has left in its folder."""
