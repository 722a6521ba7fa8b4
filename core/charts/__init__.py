"""Charts as data, for a terminal or for matplotlib to draw."""
