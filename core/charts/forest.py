"""A forest plot: each group's data, its own interval and its pooled ones, and then the summaries."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..model import formulas
from ..model.interface import ByMethod
from ..model.pooling import Pooling
from ..numbers import percent, rounded
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from .chart import MOST_NAMED_ROWS, Cells, Forest
from .groups import is_adjusted, no_effect, on_log_axis, outcome_label

# A figure needs fewer digits than the table does.
_COARSER = 2
_BLANK = (math.nan,) * 4


class Section(NamedTuple):
    """A parent or a subgroup, which heads its groups."""

    name: str
    members: Array
    centre: ByMethod[Interval[float]]


def forest(fit: Pooling, order: Array | None, sections: Sequence[Section], i_squared: float) -> Forest:
    """Sections are for groups in the table's own order."""
    count = len(fit.groups)
    # μ has no place on an axis of effects.
    summaries = {"overall": fit.mu, "prediction interval": fit.new_group}
    if fit.settings.effects:
        del summaries["overall"]
    # Rows past the groups' are the sections', and then the summaries'.
    rows = np.arange(count) if order is None else order
    if sections:
        rows = np.concatenate([[count + place, *each.members] for place, each in enumerate(sections)])
    rows = np.append(rows, count + len(sections) + np.arange(len(summaries)))
    centres = [*(section.centre for section in sections), *summaries.values()]
    own_names = fit.groups.nesting.own_names if sections and fit.groups.nesting else fit.names
    names = [
        *(f"  {name}" if sections else name for name in own_names),
        *(each.name for each in sections),
        *summaries,
    ]

    def in_order(of_groups: Interval[Array], method: str = "") -> Interval[Array]:
        others = np.transpose([centre[method].parts() if method else _BLANK for centre in centres])
        return Interval(*np.hstack([of_groups.parts(), others])[:, rows])

    main, plugin = in_order(fit.integrated, "integrated"), in_order(fit.plugin, "plugin")
    observed = None if fit.settings.effects or is_adjusted(fit) else in_order(fit.raw)
    weight = (
        None if (shares := _weights(fit)) is None else np.append(shares, np.full(len(centres), np.nan))[rows]
    )
    tabled, level = rows.size <= MOST_NAMED_ROWS, percent(fit.settings.level)
    data = [
        Cells(heading, [texts[j] if j < count else "" for j in rows])
        for heading, texts in (_data(fit) if tabled else ())
    ]
    return Forest(
        title=f"{level} intervals",
        x_label=outcome_label(fit),
        names=[names[j] for j in rows.tolist()],
        integrated=main,
        plugin=plugin,
        observed=observed,
        weight=weight,
        headings=np.flatnonzero((rows >= count) & (rows < count + len(sections))).tolist(),
        log=on_log_axis(fit),
        no_effect=no_effect(fit),
        summaries=len(summaries),
        data=data,
        figures=_figures(main, observed, weight, level, ratios=on_log_axis(fit)) if tabled else (),
        remark=_about_spread(fit, i_squared),
    )


def _weights(fit: Pooling) -> Array | None:
    """The plug-in's. Within parents a group's part in the centre is no such simple share."""
    if fit.groups.nesting or math.isinf(fit.tau.plugin):
        return None
    weight = np.where(fit.pooled, formulas.weight(fit.se**2, fit.tau.plugin**2), np.nan)
    return np.asarray(weight / total) if (total := np.nansum(weight)) else None


def _data(fit: Pooling) -> list[tuple[str, list[str]]]:
    """Each group's counts, or else its size."""
    given = fit.groups.given
    wanted = [("events", "n"), ("events", "exposure"), ("n",)]
    columns = []
    for arm in "12" if fit.groups.two_arms else [""]:
        parts = next((each for each in wanted if all(name + arm in given for name in each)), ())
        values = np.transpose([given[name + arm] for name in parts])
        if parts and not np.isnan(values).all():
            texts = [
                "" if np.isnan(row).any() else "/".join(f"{value:.7g}" for value in row) for row in values
            ]
            columns.append((f"arm {arm}\n" * bool(arm) + "/".join(parts), texts))
    return columns


def _figures(
    main: Interval[Array], observed: Interval[Array] | None, weight: Array | None, level: str, *, ratios: bool
) -> list[Cells]:
    """All to one number of decimals."""
    sizes = main.precision()
    beside = _COARSER * float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 0.0
    if ratios and np.nanmedian(np.append(main.estimate, 1)) > 0.1:
        beside = max(beside, 1)

    def texts(interval: Interval[Array]) -> list[str]:
        return [
            "" if math.isnan(low) else text
            for low, text in zip(interval.lower, interval.texts(beside), strict=True)
        ]

    columns = [Cells(f"observed\n({level})", texts(observed))] if observed else []
    if weight is not None:
        columns.append(Cells("weight", ["" if math.isnan(share) else percent(share, 1) for share in weight]))
    return [*columns, Cells(f"pooled\n({level}, integrated)", texts(main))]


def _about_spread(fit: Pooling, i_squared: float) -> str:
    said = []
    for name, tau in {"τ²": fit.tau, "parents' τ²": fit.tau_parent}.items():
        if tau:
            bounds = f" ({rounded(tau.lower**2, 2)}, {rounded(tau.upper**2, 2)})" if fit.proper else ""
            said.append(f"{name} = {rounded(tau.plugin**2, 2)}{bounds}")
    said[-1] += f" on the {fit.scale.title} scale" if fit.scale.title else ""
    return "; ".join([*said, *([] if math.isnan(i_squared) else [f"I² = {percent(i_squared, 0)}"])])
