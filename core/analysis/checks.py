"""Checks of the model: normal effects, and normal, independent residuals."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..charts.chart import Charts
from ..charts.groups import funnel, normal_quantiles
from ..errors import listed
from ..model.left_out import heterogeneity, most_extreme, rough_tail_areas, tail_area
from ..model.methods import Methods
from ..model.pooling import Pooling, require_fit
from ..model.spreads import Spreads
from ..numbers import p_text, rounded
from ..numerics.arrays import Array
from ..records import Columns, Record, named
from .basis import OfFit, basis_record, basis_without_known_tau
from .finding import ALARM, Finding
from .notes import spread_sentence
from .row_checks import StandardRows, outlying_rows, quantile_plot, serial_correlation, standard_rows

# This many of the most extreme groups are each predicted from the rest.
_LEFT_OUT = 5
# A rough p-value this far above the alarm's clears a group without a refit.
_CLEARED = 3 * ALARM
# With fewer df between groups than this, or sds further apart than this, a check that passes says little.
_TELLING_DF, _TELLING_RATIO = 7, 5
_FINDING_KEYS = ("code", "p_value", "alarm", "verdict", "text")


@dataclass(frozen=True, eq=False, repr=False)
class Checks(OfFit):
    """A figure that the data cannot give is NaN; `quantiles` (normal, observed) needs raw rows."""

    SHOWN = _FINDING_KEYS

    fit: Pooling
    q: float
    q_df: int
    q_p_value: float
    q_test: str  # "F" where σ is estimated
    i_squared: float
    icc: float
    findings: list[Finding]
    rows_checked: int
    quantiles: tuple[Array, Array] | None

    def record(self) -> Record:
        figures = named(self, "q", "q_df", "q_p_value", "q_test", "i_squared", "icc", "rows_checked")
        findings = [named(finding, *_FINDING_KEYS, "groups") for finding in self.findings]
        return figures | {"findings": findings} | basis_record(self.fit)

    def columns(self) -> Columns:
        findings = Columns(
            {key: [getattr(finding, key) for finding in self.findings] for key in _FINDING_KEYS}
        )
        return findings.stating(basis_record(self.fit))

    def caption(self) -> str:
        return f"Checks of the model. {basis_without_known_tau(self.fit)}"

    def charts(self) -> Charts:
        odd = {name for finding in self.findings if finding.alarm for name in finding.groups}
        of_rows: Charts = {"residuals": partial(normal_quantiles, *self.quantiles)} if self.quantiles else {}
        return of_rows | {
            "funnel": lambda: funnel(self.fit, np.array([name in odd for name in self.fit.names]))
        }


def check(fit: Pooling) -> Checks:
    from scipy.special import chdtrc, fdtrc

    require_fit(fit)
    if isinstance(fit.methods, Methods):
        q, df, within_df = heterogeneity(fit.methods)
    else:
        from ..model.counts import left_out

        q, df, within_df = left_out.heterogeneity(fit.methods)
    p_value = i_squared = math.nan
    if df:
        p_value = float(fdtrc(df, within_df, q / df) if within_df else chdtrc(df, q))
        i_squared = 1 - df / max(q, df)
    rows = standard_rows(fit)
    return Checks(
        fit=fit,
        q=q,
        q_df=df,
        q_p_value=p_value,
        q_test="F" if within_df else "chi-squared",
        i_squared=i_squared,
        icc=fit.components["icc"].plugin if "icc" in fit.components else math.nan,
        findings=list(_findings(fit, rows, only_alarm=False)),
        rows_checked=0 if fit.groups.residuals is None else fit.groups.residuals.value.size,
        quantiles=quantile_plot(rows.studentised[rows.varied]) if rows else None,
    )


def alarms(fit: Pooling) -> list[Finding]:
    """The checks that fail, found quickly where none does."""
    return [finding for finding in _findings(fit, standard_rows(fit), only_alarm=True) if finding.alarm]


def _findings(fit: Pooling, rows: StandardRows | None, *, only_alarm: bool) -> Iterator[Finding]:
    yield from _outlying_groups(fit, only_alarm=only_alarm)
    # By default the intervals allow for unequal variances, so those raise no alarm.
    assumed = fit.settings.equal_sd or fit.settings.sigma2 is not None
    if not fit.groups.counted and (assumed or not only_alarm):
        yield from _unequal_variances(fit)
    if rows:
        yield from serial_correlation(rows)
        yield from outlying_rows(rows, only_alarm=only_alarm)


def _outlying_groups(fit: Pooling, *, only_alarm: bool) -> Iterator[Finding]:
    """Predict each of the most extreme groups from the others, with τ integrated out; Bonferroni over all."""
    methods, tests = fit.methods, 2 * fit.pooled_count
    if isinstance(methods, Methods):
        rows, exact = most_extreme(methods, _LEFT_OUT), partial(tail_area, methods)
        rough = rough_tail_areas(methods, rows) if only_alarm and rows.size else np.zeros(rows.size)
    else:
        from ..model.counts import left_out

        (rows, rough), exact = left_out.most_extreme(methods, _LEFT_OUT), partial(left_out.tail_area, methods)
    if only_alarm:
        rows = rows[tests * rough < _CLEARED]
    index, p_values = np.flatnonzero(fit.pooled), {}
    for row in rows:
        p_values[fit.names[index[row]]] = p_value = min(1.0, tests * exact(row))
        if p_value == 1:
            break
    if not p_values:
        yield Finding(
            "outlying-group", math.nan, "There are too few groups to tell whether one is an outlier."
        )
        return
    odd = tuple(name for name, p_value in p_values.items() if p_value < ALARM)
    extreme, too_few = min(p_values, key=p_values.__getitem__), fit.between_df < _TELLING_DF
    text = f"The group furthest from what the rest predict is {extreme} ({p_text(p_values[extreme])})."
    if too_few:
        text += f" {fit.pooled_count} groups are too few to tell any but a gross outlier."
    if odd:
        text = (
            f"Far from what the other groups predict: {listed(odd)} ({p_text(p_values[extreme])}). "
            "An outlier is pulled in too far, and widens the other intervals; consider setting it apart."
        )
    yield Finding("outlying-group", p_values[extreme], text, odd, too_few=too_few)


def _unequal_variances(fit: Pooling) -> Iterator[Finding]:
    """A fault only where the intervals take one σ for every group, whatever the sds say."""
    spreads, groups = fit.likelihood.spreads, fit.groups
    if fit.spread_model == "unequal":
        yield Finding("unequal-variances", float(spreads.p_equal[0]), spread_sentence(fit), allowed_for=True)
        return
    if fit.settings.sigma2 is not None and groups.residuals is not None and groups.within is None:
        df = np.maximum(groups.n - 1, 0)
        spreads = Spreads(groups.weight, np.nan_to_num(groups.sd**2)[None], df, groups.has_se)
    if math.isnan(p_value := float(spreads.p_equal[0])) or (
        groups.within and groups.within.leftovers is None
    ):
        return
    low, high = spreads.sd_range
    shown = f"{rounded(low)} to {rounded(high)}; {p_text(p_value)}"
    text = f"The sds differ no more than chance allows ({shown})."
    if p_value < ALARM:
        text = (
            f"The groups' sds differ ({shown}), so with one σ for all, "
            "noisy groups' intervals are too narrow and quiet groups' too wide."
        )
    elif high > _TELLING_RATIO * low:
        text = f"The sds differ widely ({shown}), but the groups are too small to tell that from chance."
    yield Finding("unequal-variances", p_value, text, too_few=high > _TELLING_RATIO * low)
