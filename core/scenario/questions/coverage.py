"""Coverage, on the design of the groups or on one given as lists."""

from collections.abc import Callable

from ...analysis.coverage import Coverage, coverage, typical_taus
from ...errors import field_error
from ..request import Request


def ask_coverage(request: Request, progress: Callable[[float], None] | None = None) -> Coverage:
    entries = request.entries
    options = entries.keywords("tau", "datasets", "seed")
    if request.table is None and request.flags - {"format", "plot"}:
        request.refuse_fitting("without a FILE", but=("sigma2", "df", "prior", "level"))
        design = entries.keywords("listed_n", "listed_se", "sigma2", "df", "estimate_sigma", "prior", "level")
        if "tau" not in options:
            raise field_error("tau", "needed; give --tau")
        return coverage(progress=progress, **design, **options)
    request.refuse("with a FILE, which brings its own design", "estimate_sigma")
    fit = request.fit()
    options.setdefault("tau", typical_taus(fit))
    return coverage(fit, progress=progress, **options)
