"""Reconciling observations into one list of files and one of includes.

catalogue.py names the files, and resolver.py finds the file that each include means. claims.py
lists what each kind of evidence claims, and reconcile.py chooses among those claims.
"""
