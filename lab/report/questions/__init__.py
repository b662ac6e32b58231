"""One module for each question that a reader asks of a run.

Each has the functions that measure, and then `section`, which puts their results into words. A
measure is None if the log cannot tell, and a section is None if it has nothing to say.
"""
