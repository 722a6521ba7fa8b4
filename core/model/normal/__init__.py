"""The engine for means: given τ, everything is normal."""
