"""Reading the text of C and C++ files, without a preprocessor or a build."""
