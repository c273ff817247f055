"""What a release, its include graph and its diagnostics are. All other packages use these.

A release is one version of a project. A unit is a translation unit: a source file with all that it
includes. An external is an included header that is not one of the project's files. A file's reach
is itself and all that it includes, directly or not.
"""
