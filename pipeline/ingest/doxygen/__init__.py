"""Reading a release of Doxygen output.

Each reader turns one output file into observations about one documented file. A kind of output,
such as XML or graphs, is a kind of evidence. reconciling/ picks the most reliable for each file.
"""
