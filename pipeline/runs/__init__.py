"""A run: what to read, where to read it, and what came of it.

Each source offers releases. plan.py compares the offers with the store, and makes a task of each
that is new or changed. pool.py or cluster.py does the tasks, and refresh.py drives the whole run.
"""
