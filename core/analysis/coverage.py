"""Coverage: simulate from a known truth, and count how often each method's interval holds it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, field_error
from ..fit import Fit, pool
from ..model.design import Design
from ..model.integration import one_node
from ..model.methods import Methods
from ..model.posterior import Posterior, true_values
from ..numbers import Number, positive, whole
from ..numerics.arrays import Array, blocks, vector
from ..numerics.interval import Interval
from ..numerics.normal import coverage_from_width

MAX_DATASETS = 10_000_000
MAX_INTERVALS = 2_000_000_000


@dataclass(frozen=True, eq=False)
class MethodCoverage:
    coverage: float
    se: float  # over datasets, since misses come in clumps
    naive_se: float  # as if every interval were independent
    mean_width: float
    width_ratio: float  # the integrated interval's mean width over this one's
    predicted_coverage: float  # from the width ratios alone
    rmse: float
    by_group: Array
    width_ratio_by_group: Array


@dataclass(frozen=True, eq=False)
class Run:
    tau: float
    zero_share: dict[str, float]
    methods: dict[str, MethodCoverage]


@dataclass(frozen=True, eq=False)
class Coverage:
    names: list[str]
    se: Array
    level: float
    prior: str
    sigma_estimated: bool
    datasets: int
    seed: int
    runs: list[Run]


class _Count:
    """Running sums for one method, so that memory does not grow with the number of datasets."""

    def __init__(self, groups: int) -> None:
        self.hits, self.widths = np.zeros(groups), np.zeros(groups)
        self.squared_shares = self.squared_errors = 0.0

    def add(self, interval: Interval[Array], truth: Array) -> None:
        estimate, _, lower, upper = (part.reshape(truth.shape) for part in interval.parts())
        hit = (lower <= truth) & (truth <= upper)
        self.hits += hit.sum(axis=0)
        self.widths += (upper - lower).sum(axis=0)
        self.squared_shares += float((hit.mean(axis=1) ** 2).sum())
        self.squared_errors += float(((estimate - truth) ** 2).sum())

    def result(self, datasets: int, integrated: "_Count", level: float) -> MethodCoverage:
        intervals = datasets * self.hits.size
        share = float(self.hits.sum()) / intervals
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios, ratio = integrated.widths / self.widths, integrated.widths.sum() / self.widths.sum()
        return MethodCoverage(
            coverage=share,
            se=math.sqrt(max(0, self.squared_shares / datasets - share**2) / (datasets - 1)),
            naive_se=math.sqrt(share * (1 - share) / intervals),
            mean_width=float(self.widths.sum()) / intervals,
            width_ratio=float(ratio),
            predicted_coverage=float(coverage_from_width(ratios, level).mean()),
            rmse=math.sqrt(self.squared_errors / intervals),
            by_group=self.hits / datasets,
            width_ratio_by_group=ratios,
        )


def typical_taus(fit: Fit) -> list[float]:
    """Five doublings of τ about the size of a typical standard error, where the methods differ most."""
    middle = float(f"{np.median(fit.se[fit.groups.observed]):.1g}")
    return [middle * factor for factor in (0.25, 0.5, 1, 2, 4)]


def coverage(
    like: Fit | None = None,
    *,
    tau: ArrayLike,
    n: ArrayLike | None = None,
    sigma2: Number | None = None,
    se: ArrayLike | None = None,
    estimate_sigma: bool = False,
    prior: str = "flat",
    level: Number = 0.95,
    datasets: Number = 2000,
    seed: Number = 1,
    progress: Callable[[float], None] | None = None,
) -> Coverage:
    """Simulate on the design, prior and level of a fit, or on the sizes or standard errors given.

    `progress` receives the share done after each batch, and may raise to cancel.
    """
    fit = like or _blank_fit(n, sigma2, se, estimate_sigma, prior, level)
    taus = [positive(value, "tau", or_zero=True) for value in vector(tau, "tau")]
    count, first_seed = whole(datasets, "datasets", 2, MAX_DATASETS), whole(seed, "seed")
    observed = fit.groups.observed
    if count * len(taus) * int(observed.sum()) > MAX_INTERVALS:
        raise field_error(
            "datasets", f"datasets × groups × values of τ is past the limit of {MAX_INTERVALS:,}"
        )
    design = replace(fit.design, centre=0.0, x=fit.design.x[observed], row=fit.design.row[observed])
    runs = []
    for place, value in enumerate(taus):
        fit.methods.known(value)  # refuses a τ out of range before any work is done

        def report(done: int, place: int = place) -> None:
            if progress:
                progress((place + done / count) / len(taus))

        runs.append(_run(design, fit, value, count, first_seed, report))
    names = [name for name, seen in zip(fit.groups.names, observed, strict=True) if seen]
    errors = design.unit * np.sqrt(design.model.variance[: len(names)])
    settings = fit.settings
    return Coverage(
        names, errors, settings.level, str(settings.prior), fit.sigma_estimated, count, first_seed, runs
    )


def _blank_fit(
    n: ArrayLike | None,
    sigma2: Number | None,
    se: ArrayLike | None,
    estimate_sigma: bool,
    prior: str,
    level: Number,
) -> Fit:
    given = n if se is None else se
    if given is None:
        raise InputError("give the design: sizes (n) with sigma2, standard errors (se), or a file", "n")
    means = np.zeros(vector(given, "n" if se is None else "se").size)
    if not estimate_sigma:
        return pool(means, n=n, se=se, sigma2=sigma2, prior=prior, level=level)
    if sigma2 is None or se is not None:
        raise field_error("sigma2", "estimating σ needs sizes (n) and the true σ², and no standard errors")
    return pool(means, n=n, sd=math.sqrt(positive(sigma2, "sigma2")), prior=prior, level=level)


def _run(
    design: Design, fit: Fit, tau: float, datasets: int, seed: int, report: Callable[[int], None]
) -> Run:
    # Every τ starts from the same seed, so its figures do not depend on which others are listed.
    random, model = np.random.default_rng(seed), design.model
    counts: dict[str, _Count] = {}
    zeros = {"moment": 0, "reml": 0}
    for batch in blocks(datasets, max(model.x.size, 400 if fit.sigma_estimated else 160), 2**16):
        size = batch.stop - batch.start
        effects = tau / design.unit * random.standard_normal((size, model.variance.size)) * model.has_tau
        y = effects + np.sqrt(model.variance) * random.standard_normal(effects.shape)
        squares = random.chisquare(model.within_df, size) if fit.sigma_estimated else None
        simulated = replace(design, model=replace(model, y=y, within_squares=squares))
        methods = Methods(simulated, fit.settings.prior, fit.settings.level)
        for name, interval in _intervals(methods, tau, fit.settings.level):
            counts.setdefault(name, _Count(model.groups)).add(
                interval, design.unit * effects[:, : model.groups]
            )
        for estimator in zeros:
            zeros[estimator] += int((methods.plugin(estimator).nodes.ratio == 0).sum())
        report(batch.stop)
    results = {
        name: count.result(datasets, counts["integrated"], fit.settings.level)
        for name, count in counts.items()
    }
    return Run(tau, {estimator: count / datasets for estimator, count in zeros.items()}, results)


def _intervals(methods: Methods, tau: float, level: float) -> Iterator[tuple[str, Interval[Array]]]:
    design, targets = methods.design, true_values(methods.design)
    ones = np.ones(len(design.model.y))
    truth = Posterior(design, one_node(design.model, ones * tau / design.unit, ones))
    reml = methods.plugin("reml").nodes
    centre_known = reml._replace(solution=reml.solution._replace(covariance=0 * reml.solution.covariance))
    for name, method in (
        ("raw", methods.raw),
        ("complete", methods.known(0)),
        ("known", truth),
        ("plugin_moment", methods.plugin("moment")),
        ("plugin_reml", methods.plugin("reml")),
        ("plugin_no_centre", Posterior(design, centre_known)),
        ("integrated", methods.integrated),
    ):
        yield name, method.interval(targets, level)
