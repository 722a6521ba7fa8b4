"""Charts as data, and drawing them in a terminal."""
