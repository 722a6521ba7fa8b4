"""The model checks."""

from partialpool.core.analysis.basis import basis_without_known_tau
from partialpool.core.analysis.checks import Checks
from partialpool.core.data.tally import CHECKED_ROWS
from partialpool.core.model.components import Component
from partialpool.core.model.pooling import Pooling
from partialpool.core.numbers import percent

from ...text import ALERT, FAINT, STRONG
from ..document import Block, Paragraph, Table, View, pictures_of
from .common import component_texts
from .tables import covariate_blocks, heterogeneity_sentence

_COMPONENTS = {
    "tau": "τ, between groups",
    "tau_parent": "τ, between parents",
    "sigma": "σ, within groups",
    "icc": "intraclass correlation",
    "group_share": "groups' share of the variance",
    "parent_share": "parents' share of the variance",
}


def components_table(fit: Pooling) -> Table:
    def row(name: str, component: Component) -> list[str]:
        plugin, median, lower, upper = component_texts(component)
        return [
            _COMPONENTS[name],
            plugin,
            median,
            f"{lower} to {upper}" if component.upper > component.lower else "–",
        ]

    header = ["Variance components", "plug-in", "median", f"{percent(fit.settings.level)} interval"]
    return Table.of(header, [row(*pair) for pair in fit.components.items()])


def checks_view(checks: Checks) -> View:
    fit = checks.fit
    blocks: list[Block] = [components_table(fit), *covariate_blocks(fit)]
    blocks += [Paragraph("Checks of the model", STRONG), Paragraph(heterogeneity_sentence(fit))]
    for finding in checks.findings:
        blocks.append(Paragraph(f"{finding.verdict}: {finding.text}", ALERT if finding.alarm else ""))
    blocks += pictures_of(checks, 11)
    if checks.quantiles is None and not fit.groups.measure:
        blocks.append(
            Paragraph("Serial correlation, outlying observations and normality need raw rows.", FAINT)
        )
    elif checks.rows_checked == CHECKED_ROWS:
        blocks.append(Paragraph(f"The checks of single rows use the first {CHECKED_ROWS:,}.", FAINT))
    return View("Checks", [*blocks, Paragraph(basis_without_known_tau(fit), FAINT)], checks)
