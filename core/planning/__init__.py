"""Known parameters, and how many observations are enough."""
