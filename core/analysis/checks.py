"""Checks of the model: normal effects, and normal, independent residuals."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ..charts.chart import Charts
from ..charts.funnel import funnel
from ..charts.groups import normal_quantiles
from ..errors import listed
from ..model.pooling import HoldsPooling, Pooling, pooling_of
from ..numbers import p_text, rounded
from ..numerics.arrays import Array
from ..records import Columns, Record, named
from .basis import OfFit, basis_record, basis_without_known_tau
from .finding import ALARM, Finding
from .moderators import heterogeneity_test
from .notes import spread_sentence
from .row_checks import StandardRows, outlying_rows, quantile_plot, serial_correlation, standard_rows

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
        of_rows: Charts = {"residuals": partial(normal_quantiles, *self.quantiles)} if self.quantiles else {}
        return of_rows | {"funnel": partial(funnel, self.fit)}


def check(fit: Pooling | HoldsPooling) -> Checks:
    fit = pooling_of(fit)
    q, df, p_value, test, i_squared = heterogeneity_test(fit)
    rows = standard_rows(fit)
    return Checks(
        fit=fit,
        q=q,
        q_df=df,
        q_p_value=p_value,
        q_test=test,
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
    if assumed or not only_alarm:
        yield from _unequal_variances(fit)
    if rows:
        yield from serial_correlation(rows)
        yield from outlying_rows(rows)


def _outlying_groups(fit: Pooling, *, only_alarm: bool) -> Iterator[Finding]:
    found = fit.model.outlier_p_values(_CLEARED if only_alarm else math.inf)
    p_values = {fit.names[group]: p_value for group, p_value in found.items()}
    if not p_values:
        yield Finding(
            "outlying-group", math.nan, "There are too few groups to tell whether one is an outlier."
        )
        return
    odd = tuple(name for name, p_value in p_values.items() if p_value < ALARM)
    extreme, too_few = min(p_values, key=p_values.__getitem__), fit.model.between_df < _TELLING_DF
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
    noise = fit.model.noise
    p_value, (low, high) = noise.p_equal, noise.sd_range
    if noise.kind == "unequal":
        yield Finding("unequal-variances", p_value, spread_sentence(fit), allowed_for=True)
        return
    if math.isnan(p_value):
        return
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


def with_failed_checks(caption: str, fit: Pooling) -> str:
    return " ".join([caption, *(finding.text for finding in alarms(fit))])
