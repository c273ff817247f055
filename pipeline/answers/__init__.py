"""Answers to questions about the warehouse, as data. The commands and the report present them.

`facts` is a release's row of `releases` joined with `release_summary`. comparison.py compares two
releases, violations.py applies the budgets to that, and verdict.py turns it into the gate's answer.
"""
