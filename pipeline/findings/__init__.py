"""The findings of a history: what each release broke, and which later release mended it.

A finding is a new cycle, a broken budget, or a budget that could not be judged. Its causes are the
files or includes to blame. It belongs to the release that brought it, and stays open until a later
release no longer has its cause, or until `doxtrend accept` records it in the settings.
"""
