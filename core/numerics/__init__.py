"""Quadrature, mixtures and roots. None of our statistics is here."""
