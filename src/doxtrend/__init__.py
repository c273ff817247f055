"""Include depth, churn and hotspot headers across releases, from Doxygen output."""

__version__ = "0.1.0"
