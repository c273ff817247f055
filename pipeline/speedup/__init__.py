"""Proving and timing a plan with the project's own build, in a scratch copy.

A plan has unity groups and precompiled headers. The copy is first built as it is, which is the
plain build, and then under the plan. Each object and program of the second build must have the same
code, data and static initialisers as in the first. What fails that test is dropped from the plan,
and the rest is built again.
"""
