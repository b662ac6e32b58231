"""Shows what run/ and study/ have found. It concludes nothing.

The files that end in _sections put the findings into words and tables, as sections.py defines
them. terminal.py and pages.py both draw those. study_charts.py chooses a study's charts, and
chart_layout.py places their axes, pens and legends. map/ draws the map.
"""
