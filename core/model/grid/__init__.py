"""The engine for any other one-group likelihood, with θ integrated out on a grid."""
