"""Options and a table as typed, the questions put with them, and their file."""
