"""The likelihood, the priors, and each method's posterior."""
