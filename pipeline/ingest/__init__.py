"""Getting releases from their sources, and reading them into the tables that the store keeps.

fetching/ finds the releases and presents each as a tree of files. doxygen/ reads such a tree as
Doxygen output, and source/ reads it as code. Both give the tables of model/tables.sql.
"""
