"""The steps that derive tables from a stored release, and their runner.

A step declares its tables and inputs. A job is one step on one release, and a lane is the jobs of
one release that run in one process. Each result is cached under a digest of all that it depends on.
"""
