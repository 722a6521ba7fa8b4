"""The exact model for counts: events out of n, or per exposure."""
