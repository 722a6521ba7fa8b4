"""The five commands. Each imports only what it needs, since start-up is most of its time."""

import shlex
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator

from partialpool.core.errors import InputError
from partialpool.core.scenario import fields

from ..output.document import View
from ..output.formats import render
from ..text import escape_controls, printable
from .inputs import Inputs


def run(options: Namespace, words: list[str]) -> Iterator[str]:
    inputs = Inputs(options)
    view = _COMMANDS[options.command](inputs)
    report = "report" in inputs.typed
    form, plots = "markdown" if report else options.format, report or "plot" in inputs.typed
    if options.format in ("json", "csv"):
        inputs.refuse(f"with --format {options.format}", "plot", "report")
    if form == "csv" and inputs.account:
        # CSV has no room for this, and no result may go without it.
        print(printable(inputs.account), file=sys.stderr)
    command = escape_controls(shlex.join(["partialpool", *words]))
    if report and options.file == "-" and inputs.groups is not None:
        from partialpool.core.scenario.scenario import Scenario, Sheet

        from ..output.reproduce import self_contained

        command = self_contained(Scenario(inputs.fields, Sheet.of(inputs.groups)), inputs.typed)
    return render(
        view, form, plots=plots, width=min(120, max(40, shutil.get_terminal_size().columns)), command=command
    )


def _group(inputs: Inputs) -> View:
    from partialpool.core.planning.conditional import group

    from ..output.views.group import group_view

    inputs.require("tau2", "sigma2")
    typed = inputs.fields
    sigma2 = fields.given(typed, "sigma2") if fields.typed_sd(typed["sigma2"]) else inputs.lists("sigma2")
    data = inputs.lists("n", "means", "values", "fixed")
    return group_view(
        group(**fields.given(typed, "tau2", "level"), **sigma2, **data, **fields.correlation_options(typed))
    )


def _pool(inputs: Inputs) -> View:
    from partialpool.core.scenario.questions import answer_threshold

    from ..output.views.pool import pool_view

    fit, options, extras = inputs.fit(), inputs.options, {}
    above = answer_threshold(inputs.fields, fit)
    if options.check:
        from partialpool.core.analysis.checks import check

        from ..output.views.checks import checks_view

        extras["checks"] = checks_view(check(fit))
    if options.ranks:
        from partialpool.core.analysis.ranking import ranks

        from ..output.views.ranks import ranks_view

        extras["ranks"] = ranks_view(fit, ranks(fit, **fields.given(inputs.fields, "seed")))
    if options.sensitivity:
        from partialpool.core.analysis.sensitivity import prior_sensitivity

        from ..output.views.priors import priors_view

        extras["sensitivity"] = priors_view(prior_sensitivity(fit))
    if options.why:
        from partialpool.core.analysis.explanation import explain

        from ..output.views.why import why_view

        extras["why"] = why_view(explain(fit, options.why), fit.tau.plugin)
    return pool_view(fit, above, extras)


def _plan(inputs: Inputs) -> View:
    from partialpool.core.scenario.questions import answer_plan

    from ..output.views.plan import plan_view

    targets = [(kind, goal) for kind in fields.TARGETS if (goal := inputs.typed.get(kind.replace("-", "_")))]
    typed = inputs.fields | (dict(zip(("target", "goal"), targets[0], strict=True)) if targets else {})
    if len(targets) > 1 or not typed.keys() & {"goal", "budget"}:
        raise InputError("give one target: --variance, --sd, --half-width or --reliability")
    if inputs.groups is None:
        inputs.require("tau2", "sigma2")
        inputs.refuse("without a FILE of pilot data", "assurance", "mu", "estimator", "prior", "own_sd")
    if "budget" not in typed:
        inputs.refuse("without --budget; for the present size use --have", "n", "objective")
    answer = answer_plan(
        typed, inputs.fit if inputs.groups else None, inputs.lists("n").get("n"), target="goal" in typed
    )
    return plan_view(*answer, reading=inputs.account)


def _coverage(inputs: Inputs) -> View:
    from partialpool.core.analysis.coverage import coverage

    from ..output.views.coverage import coverage_view

    def progress(share: float) -> None:
        print(f"\rSimulating: {share:4.0%}", end="", file=sys.stderr, flush=True)

    inputs.require("tau")
    typed, watched = inputs.fields, sys.stderr.isatty()
    options = inputs.lists("tau") | fields.given(typed, "datasets", "seed")
    if inputs.groups is None:
        inputs.refuse("without a FILE", "mu", "own_sd")
        options |= inputs.lists("n", "se") | fields.given(typed, "sigma2", "level")
        options |= {"prior": fields.text(typed, "prior"), "estimate_sigma": inputs.options.estimate_sigma}
    try:
        result = coverage(
            inputs.fit() if inputs.groups else None, progress=progress if watched else None, **options
        )
    finally:
        if watched:
            print("\r" + " " * 20, end="\r", file=sys.stderr)
    return coverage_view(result, inputs.account)


def _compare(inputs: Inputs) -> View:
    from ..output.views.compare import compare_view

    fit = inputs.fit()
    return compare_view(fit, fit.compare(inputs.options.first, inputs.options.second))


_COMMANDS = {"group": _group, "pool": _pool, "plan": _plan, "coverage": _coverage, "compare": _compare}
