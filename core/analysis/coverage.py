"""Coverage: simulate from a known truth, and count how often each method's interval holds it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
from numpy.typing import ArrayLike

from ..charts.chart import Chart, Charts
from ..charts.coverage import coverage_chart
from ..data.forms import form_with
from ..data.groups import summaries
from ..data.sequences import in_one_order, vector
from ..errors import InputError, field_error
from ..model.pooling import HoldsPooling, Pooling, pooling_of
from ..model.priors import Prior
from ..model.settings import Settings
from ..numbers import Number, as_typed, percent, positive, proportion, rounded, whole
from ..numerics.arrays import Array
from ..numerics.interval import Interval
from ..numerics.normal import coverage_from_width
from ..progress import report as report_progress
from ..records import Columns, Record, named
from ..vocabulary import as_switch
from .basis import OfFit

MAX_DATASETS = 10_000_000
MAX_INTERVALS = 2_000_000_000
_WITHOUT_CENTRE = ("raw", "plugin_no_centre")
_FIGURES = ("coverage", "centre", "se", "naive_se", "mean_width", "width_ratio", "predicted_coverage", "rmse")


@dataclass(frozen=True, eq=False)
class MethodCoverage:
    coverage: float
    centre: float  # the coverage of μ; NaN where it is given, or the method has no interval for it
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

    def record(self) -> Record:
        methods = {
            name: named(m, *_FIGURES, "by_group", "width_ratio_by_group") for name, m in self.methods.items()
        }
        return named(self, "tau", "zero_share") | {"methods": methods}


@dataclass(frozen=True, eq=False, repr=False)
class Coverage(OfFit):
    SHOWN = ("tau", "method", "coverage", "centre", "se", "mean_width", "rmse")

    fit: Pooling
    names: list[str]
    se: Array
    level: float
    prior: str
    sigma_estimated: bool
    datasets: int
    seed: int
    runs: list[Run]

    def _basis(self) -> Record:
        settings = self.fit.settings
        basis = named(self, "level", "prior", "sigma_estimated", "datasets", "seed")
        return (
            basis
            | named(settings, "equal_sd")
            | {"scale": self.fit.scale.name}
            | {"given": named(settings, "sigma2", "mu")}
        )

    def record(self) -> Record:
        runs = [run.record() for run in self.runs]
        return (
            named(self, "names", "se")
            | self._basis()
            | {"reading": self.fit.groups.account or None, "runs": runs}
        )

    def columns(self) -> Columns:
        pairs = [(run, name) for run in self.runs for name in run.methods]
        return Columns(
            tau=[run.tau for run, _ in pairs],
            method=[name for _, name in pairs],
            **{figure: [getattr(run.methods[name], figure) for run, name in pairs] for figure in _FIGURES},
            zero_share={name: [run.zero_share[name] for run, _ in pairs] for name in self.runs[0].zero_share},
        ).stating(self._basis())

    def caption(self) -> str:
        """The answer to the question: which interval keeps its promise?"""
        integrated = [
            percent(pick(run.methods["integrated"].coverage for run in self.runs), 1) for pick in (min, max)
        ]
        worst = min(self.runs, key=lambda run: run.methods["plugin_reml"].coverage)
        plugin = percent(worst.methods["plugin_reml"].coverage, 1)
        return (
            f"On this design the integrated {percent(self.level)} interval covers "
            f"{' to '.join(dict.fromkeys(integrated))}, and the plug-in "
            f"{'as little as ' * (len(self.runs) > 1)}{plugin}, at τ = {as_typed(worst.tau)}."
        )

    def charts(self) -> Charts:
        return {"coverage": self.against_tau}

    def against_tau(self) -> Chart:
        runs = sorted(self.runs, key=lambda run: run.tau)
        shares = {method: [run.methods[method].coverage for run in runs] for method in runs[0].methods}
        return coverage_chart("Coverage %", "true τ", [f"{run.tau:g}" for run in runs], shares, self.level)

    def against_group(self, run: Run) -> Chart:
        order = np.argsort(-self.se, kind="stable")[:: 1 + len(self.names) // 40]
        shares = {method: each.by_group[order] for method, each in run.methods.items()}
        ticks = [rounded(se, 2) for se in self.se[order]]
        return coverage_chart(f"At τ = {run.tau:g}", "group's se", ticks, shares, self.level)


class _Count:
    """Running sums for one method, so that memory does not grow with the number of datasets."""

    def __init__(self, groups: int) -> None:
        self.hits, self.widths = np.zeros(groups), np.zeros(groups)
        self.squared_shares = self.squared_errors = 0.0
        self.centre_hits: int | None = None

    def add_centre(self, interval: Interval[Array], truth: float) -> None:
        hits = np.count_nonzero((interval.lower <= truth) & (truth <= interval.upper))
        self.centre_hits = (self.centre_hits or 0) + int(hits)

    def add(self, interval: Interval[Array], truth: Array) -> None:
        estimate, _, lower, upper = (part.reshape(truth.shape) for part in interval.parts())
        hit = (lower <= truth) & (truth <= upper)
        self.hits += hit.sum(axis=0)
        self.widths += (upper - lower).sum(axis=0)
        self.squared_shares += float((hit.mean(axis=1) ** 2).sum())
        self.squared_errors += float(((estimate - truth) ** 2).sum())

    def result(self, datasets: int, integrated: _Count, level: float) -> MethodCoverage:
        intervals = datasets * self.hits.size
        share = float(self.hits.sum()) / intervals
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios, ratio = integrated.widths / self.widths, integrated.widths.sum() / self.widths.sum()
        return MethodCoverage(
            coverage=share,
            centre=math.nan if self.centre_hits is None else self.centre_hits / datasets,
            se=math.sqrt(max(0, self.squared_shares / datasets - share**2) / (datasets - 1)),
            naive_se=math.sqrt(share * (1 - share) / intervals),
            mean_width=float(self.widths.sum()) / intervals,
            width_ratio=float(ratio),
            predicted_coverage=float(coverage_from_width(ratios, level).mean()),
            rmse=math.sqrt(self.squared_errors / intervals),
            by_group=self.hits / datasets,
            width_ratio_by_group=ratios,
        )


def typical_taus(fit: Pooling) -> list[float]:
    """Five doublings of τ about the size of a typical standard error, where the methods differ most."""
    middle = float(f"{fit.model.telling_tau:.1g}")
    return [middle * factor for factor in (0.25, 0.5, 1, 2, 4)]


def coverage(
    like: Pooling | HoldsPooling | None = None,
    *,
    tau: ArrayLike,
    n: ArrayLike | None = None,
    sigma2: Number | None = None,
    se: ArrayLike | None = None,
    df: ArrayLike | None = None,
    estimate_sigma: bool = False,
    prior: str | None = None,
    level: Number | None = None,
    datasets: Number | None = None,
    seed: Number = 1,
    progress: Callable[[float], None] | None = None,
) -> Coverage:
    """Simulate on the design of a fit, or on the sizes or standard errors given.

    `prior` and `level` are the fit's unless given. `progress` receives the share done after each batch,
    and may raise to cancel.
    """
    estimate_sigma = as_switch(estimate_sigma, "estimate_sigma")
    like = None if like is None else pooling_of(like, "like")
    if not (progress is None or callable(progress)):
        raise field_error("progress", "must be a function of the share done")
    design = {"n": n, "sigma2": sigma2, "se": se, "df": df, "estimate_sigma": estimate_sigma or None}
    if like is not None and (given := [name for name, value in design.items() if value is not None]):
        raise field_error(given[0], "cannot be used with a fit, which brings its own design")
    fit = like or _blank_fit(n, sigma2, se, df, estimate_sigma)
    fit = fit.with_settings(
        prior=fit.settings.prior if prior is None else Prior.parse(prior),
        level=fit.settings.level if level is None else proportion(level, "level"),
    )
    taus = [positive(value, "tau", or_zero=True) for value in vector(tau, "tau")]
    if datasets is None:
        datasets = fit.model.usual_datasets
    count, first_seed = whole(datasets, "datasets", 2, MAX_DATASETS), whole(seed, "seed")
    if not taus:
        raise field_error("tau", "the list is empty")
    if count * len(taus) * fit.pooled_count > MAX_INTERVALS:
        raise field_error(
            "datasets", f"datasets × groups × values of τ is past the limit of {MAX_INTERVALS:,}"
        )
    # Refuses a τ out of range before any work is done.
    next(fit.model.simulate(max(taus), 1, np.random.default_rng(first_seed)))

    def report(place: int, done: int) -> None:
        share = (place + done / count) / len(taus)
        if progress:
            progress(share)
        report_progress("Simulating", share)

    return Coverage(
        fit=fit,
        names=list(compress(fit.names, fit.pooled)),
        se=fit.model.standard_errors("simulation")[fit.pooled],
        level=fit.settings.level,
        prior=str(fit.settings.prior),
        sigma_estimated=fit.model.noise.kind != "known",
        datasets=count,
        seed=first_seed,
        runs=[
            _run(fit, value, count, first_seed, partial(report, place)) for place, value in enumerate(taus)
        ],
    )


def _blank_fit(
    n: ArrayLike | None,
    sigma2: Number | None,
    se: ArrayLike | None,
    df: ArrayLike | None,
    estimate_sigma: bool,
) -> Pooling:
    paired, names = in_one_order({"se": se, "n": n})
    columns = {name: values for name, values in paired.items() if values is not None}
    if n is None and se is None:
        raise InputError("give the design: sizes (n) with sigma2, standard errors (se), or a file", "n")
    if se is not None and sigma2 is not None:
        raise field_error("sigma2", "cannot be used with standard errors (se), which take its place")
    settings = Settings(sigma2=None if sigma2 is None else positive(sigma2, "sigma2"))
    if estimate_sigma:
        if settings.sigma2 is None:
            raise field_error(
                "sigma2", "estimating σ needs sizes (n) and the true σ², and no standard errors"
            )
        columns["sd"], settings = math.sqrt(settings.sigma2), Settings()
    columns["mean"] = 0.0
    groups = summaries(form_with(columns), columns, names=names)
    return Pooling(
        groups if df is None else groups.with_df(in_one_order({"df": df}, names)[0]["df"]), settings
    )


def _run(fit: Pooling, tau: float, datasets: int, seed: int, report: Callable[[int], None]) -> Run:
    # Every τ starts from the same seed, so its figures do not depend on which others are listed.
    random, level = np.random.default_rng(seed), fit.settings.level
    counts, zeros, done = dict[str, _Count](), dict[str, int](), 0
    for data in fit.model.simulate(tau, datasets, random):
        truth = data.scale.reported(data.true_values)
        for name, posterior in data.posteriors.items():
            count = counts.setdefault(name, _Count(fit.pooled_count))
            count.add(data.scale.interval(posterior.interval(data.targets, level)), truth)
            if fit.settings.mu is None and name not in _WITHOUT_CENTRE:
                count.add_centre(posterior.interval(data.centre, level), data.true_centre)
        zeros = {
            estimator: zeros.get(estimator, 0) + count for estimator, count in data.zero_estimates.items()
        }
        report(done := done + len(truth))
    results = {name: count.result(datasets, counts["integrated"], level) for name, count in counts.items()}
    return Run(tau, {estimator: count / datasets for estimator, count in zeros.items()}, results)
