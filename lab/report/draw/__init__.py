"""Shows what run/ and study/ have found. It concludes nothing.

The files that end in _sections put the findings into words and tables, as sections.py defines
them. terminal.py and pages.py both draw those. study_charts.py chooses a study's charts.
line_chart.py, forest_plot.py and map/ lay the pictures out, and files.py saves them.
"""
