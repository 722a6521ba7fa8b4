"""Groups within parents: θ = x'β + a + b, with a ~ N(0, τ_parent²) and b ~ N(0, τ²)."""
