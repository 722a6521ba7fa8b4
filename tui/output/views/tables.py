"""Each method's interval for a few quantities."""

import math
from collections.abc import Mapping

import numpy as np

from partialpool.core.analysis.moderators import covariate_tests, heterogeneity_test, subgroups
from partialpool.core.model.interface import METHOD_LABELS, ByMethod
from partialpool.core.model.pooling import Pooling
from partialpool.core.numbers import p_text, percent, rounded
from partialpool.core.numerics.interval import Interval

from ..document import Block, Paragraph, Table
from .common import side_by_side


def method_labels(fit: Pooling) -> list[str]:
    return [METHOD_LABELS[method] for method in fit.settings.methods]


def intervals_table(fit: Pooling, heading: str, results: Mapping[str, ByMethod[Interval[float]]]) -> Table:
    stacked = {
        method: Interval(*np.array([each[method].parts() for each in results.values()]).T)
        for method in fit.settings.methods
    }
    return Table.of([heading, *method_labels(fit)], list(zip(results, *side_by_side(stacked), strict=True)))


def covariate_blocks(fit: Pooling) -> list[Block]:
    """The coefficients, each level's centre, and the tests."""
    if not fit.coefficients:
        return []
    blocks: list[Block] = [intervals_table(fit, "coefficient", fit.coefficients)]
    if centres := {f"{each.covariate} = {each.level}": each.centre for each in subgroups(fit)}:
        blocks.append(intervals_table(fit, "subgroup's centre", centres))
    tests = [
        f"{test.name}, χ² = {rounded(test.statistic)} on {test.df} df ({p_text(test.p)})"
        for test in covariate_tests(fit)
        if not math.isnan(test.p)
    ]
    return [*blocks, Paragraph(f"The plug-in's tests: {'; '.join(tests)}.")] if tests else blocks


def heterogeneity_sentence(fit: Pooling) -> str:
    q, df, p, test, i_squared = heterogeneity_test(fit)
    spread = "Spread that the covariates leave" if fit.groups.covariates else "Spread between groups"
    said = f"{spread}: Q = {rounded(q)} on {df:,} df"
    by = " by F" if test == "F" else ""
    return f"{said} ({p_text(p)}{by}); I² = {percent(i_squared, 0)}." if df else f"{said}."
