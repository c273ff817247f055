"""Reading a release of source code, as a preprocessor would.

Each file is scanned once for its directives. A walk then follows the directives of one translation
unit, with that unit's flags. The includes that any walk takes are the release's graph. builds/
reads the compile commands, and compiler/ asks the build's compiler about system headers.
"""
