"""One function for each question, from a request to its answer."""
