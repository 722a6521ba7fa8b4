"""The forms of data, and reading them."""
