"""`pool`, and the results that users hold."""
