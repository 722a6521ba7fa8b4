"""The Textual app and the command line. This package holds no statistics."""
