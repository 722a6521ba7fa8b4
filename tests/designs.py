"""Small designs that several test files use."""

import numpy as np

SCHOOLS = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
SCHOOLS_SE = np.array([15.0, 10, 16, 11, 9, 11, 10, 18])
SIZES = np.array([4, 4, 6, 10, 16, 25, 36, 50])


def raw_rows(seed=1, sizes=(2, 3, 1, 5, 4, 3, 2)):
    """Groups, values, and covariates: one that varies within groups and one that does not."""
    random = np.random.default_rng(seed)
    group = np.repeat(np.arange(len(sizes)), sizes)
    covariates = {"dose": random.normal(size=group.size), "age": random.normal(size=len(sizes))[group]}
    value = (
        10
        + 2 * covariates["dose"]
        + random.normal(0, 1.5, len(sizes))[group]
        + random.normal(size=group.size)
    )
    return group, value, covariates
