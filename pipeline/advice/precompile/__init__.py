"""What each target should precompile, so that no unit means anything else than before."""
