"""From a table and its roles to groups."""
