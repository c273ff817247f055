"""What git tells about the releases of code: commits, recent activity, authors and owners.

storing.py stores the commits between two releases, with the one that made each include change.
storing_recent.py stores each release's log, recent commits and owners. Both read git in workers,
through repository.py. The steps in work.py and activity.py derive the tables from what is stored.
"""
