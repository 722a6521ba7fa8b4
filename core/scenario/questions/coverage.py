"""Coverage, on the design of the groups or on one given as lists."""

from collections.abc import Iterator
from dataclasses import replace

from ...analysis.coverage import Coverage, Run, coverage, typical_taus
from ...errors import field_error
from ..request import Request


def ask_coverage(request: Request) -> Coverage:
    entries = request.entries
    options = entries.keywords("tau", "datasets", "seed")
    if request.table is None and request.flags - {"format", "plot", "figure"}:
        request.refuse_fitting("without a FILE", but=("sigma2", "df", "prior", "level"))
        design = entries.keywords("listed_n", "listed_se", "sigma2", "df", "estimate_sigma", "prior", "level")
        if "tau" not in options:
            raise field_error("tau", "needed; give --tau")
        return coverage(**design, **options)
    request.refuse("with a FILE, which brings its own design", "estimate_sigma")
    fit = request.fit()
    options.setdefault("tau", typical_taus(fit))
    return coverage(fit, **options)


def coverage_so_far(request: Request) -> Iterator[Coverage]:
    """After each τ, from the middle outwards. No run depends on the others."""
    fit, runs = request.fit(), list[Run]()
    taus = sorted(request.entries.value("tau") or typical_taus(fit))
    for place in sorted(range(len(taus)), key=lambda place: abs(place - len(taus) // 2)):
        latest = coverage(fit, tau=taus[place], **request.entries.keywords("datasets", "seed"))
        runs = sorted([*runs, *latest.runs], key=lambda run: run.tau)
        yield replace(latest, runs=runs)
