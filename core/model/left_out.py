"""The check for outliers, whatever the likelihood."""

from collections.abc import Callable

from ..numerics.arrays import Array

# This many of the most extreme groups are each predicted from the rest.
LEFT_OUT = 5


def outlier_p_values(
    groups: Array, rows: Array, rough: Array, tail_area: Callable[[int], float], below: float
) -> dict[int, float]:
    """By Bonferroni over the pooled `groups`. `rows` come most extreme first, with rough tail areas."""
    tests, p_values = 2 * groups.size, {}
    for row in rows[tests * rough < below].tolist():
        p_values[int(groups[row])] = p_value = min(1.0, tests * tail_area(row))
        if p_value == 1:
            break
    return p_values
