"""Telling whether compiled code is the same program, and finding the change that is to blame."""
