"""Telling whether compiled code is the same program, and finding the change that is to blame.

An ELF object is split into atoms: its functions, variables and constants. A shape is a hash of an
atom and of the local atoms that it refers to, so it ignores local names and layout. Static
initialisers are split into steps. Two programs are the same if their symbols have the same shapes,
and their steps with side effects run in the same order.
"""
