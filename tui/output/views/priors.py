"""The same data under each standard prior."""

from functools import partial

import numpy as np

from partialpool.core.analysis.basis import basis_without_known_tau
from partialpool.core.analysis.notes import tau_summary
from partialpool.core.analysis.sensitivity import Sensitivity
from partialpool.core.numbers import percent, rounded

from ...plots.chart import Chart, Curve, Mark
from ...text import FAINT, INTEGRATED, PLUGIN, RAW, STRONG
from ..document import Block, Paragraph, Picture, Table, View
from .common import bounds
from .tau import tau_window

_STYLES = (INTEGRATED, PLUGIN, RAW, "green", "blue", "red")


def _share(shift: float) -> str:
    return percent(shift, 0) if np.isfinite(shift) else rounded(shift)


def priors_view(result: Sensitivity) -> View:
    fits = [under.fit for under in result.priors]
    names, labels = fits[0].groups.names, [f"{k} {fit.settings.prior}" for k, fit in enumerate(fits, 1)]
    taus = [
        [
            label,
            tau_summary(fit) if fit.proper else "improper",
            _share(np.nan_to_num(under.shift, posinf=np.inf).max()),
        ]
        for label, fit, under in zip(labels, fits, result.priors, strict=True)
    ]

    def row(j: int) -> list[str]:
        return [
            names[j],
            bounds(fits[0].integrated.at(j)),
            *(_share(under.shift[j]) for under in result.priors[1:]),
        ]

    blocks: list[Block] = [
        Paragraph(result.verdict, STRONG),
        Paragraph(basis_without_known_tau(result.fit), FAINT),
        *([Picture(partial(_overlay, result), 9)] if any(fit.proper for fit in fits) else []),
        Table.of(["prior", "τ: median (interval)", "largest move"], taus),
        Table(["group", "under 1", *(f"move, {k}" for k in range(2, len(fits) + 1))], len(names), row),
    ]
    return View("Prior sensitivity", blocks, result)


def _overlay(result: Sensitivity) -> Chart:
    proper = {k: under.fit for k, under in enumerate(result.priors) if under.fit.proper}
    low, high = tau_window(*list(proper.values())[:3])
    x = np.linspace(low, high, 49)
    curves, marks = [], []
    for k, fit in reversed(proper.items()):
        height = fit.tau.density(x)
        curves.append(Curve(x, height, _STYLES[k], dotted=k > 0))
        # Numbers on the curves tell them apart without colour.
        marks += [Mark(x[i], height[i], str(k + 1), _STYLES[k]) for i in range(2 + 2 * k, x.size, 12)]
    return Chart(
        "τ posterior under each prior",
        (low, high),
        (0, max(c.y.max() for c in curves)),
        curves,
        marks,
        y_labels=False,
    )
