"""The command line. main.py finds each command in commands/, or among the kinds of advice."""
