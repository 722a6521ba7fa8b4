"""The five commands. Each imports only what it needs, since start-up is most of its time."""

import contextlib
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from partialpool.core.errors import InputError, escape_controls
from partialpool.core.scenario.options import Destination, passed_to
from partialpool.core.scenario.questions.pool import ask_compare, ask_pool, ask_segments
from partialpool.core.scenario.request import Request
lazy from partialpool.core.scenario.questions.coverage import ask_coverage
lazy from partialpool.core.scenario.questions.group import ask_group
lazy from partialpool.core.scenario.questions.plans import ask_plans
lazy from partialpool.core.scenario.scenario import Scenario
lazy from partialpool.core.scenario.sheet import Sheet

from ..output.document import View
from ..output.formats import render
from ..output.views.pool import pool_view
from ..output.writing import write_atomically
from ..text import printable
from .grammar import Invocation
from .requests import request_of
from .waiting import say_aside
lazy from ..output.figures import figure_form, figures
lazy from ..output.reproduce import self_contained
lazy from ..output.views.compare import compare_view
lazy from ..output.views.coverage import coverage_view
lazy from ..output.views.group import group_view
lazy from ..output.views.plan import plan_view
lazy from ..output.views.segments import segments_view
lazy from .parallel import on_all_cores


def run(invocation: Invocation, words: list[str]) -> Iterator[str]:
    request = request_of(invocation)
    entries, report = request.entries, "report" in request.flags
    form = entries.value("format")
    if form != "markdown" and "format" in request.flags:
        request.refuse(f"with --format {form}", "report")
    if form in ("json", "csv"):
        request.refuse(f"with --format {form}", "plot")
    if form == "csv":
        request.refuse("with --format csv, which holds one table; use json or markdown", "check", "why")
    figure = Path(entries["figure"]) if "figure" in request.flags else None
    if figure:
        figure_form(figure)
    if not (figure or report or "plot" in request.flags):
        request.refuse("without --figure or --plot", "title", "label")
    view = _COMMANDS[invocation.command](request, invocation)
    if not view.result.charts():
        request.refuse("here, since this result has no plot", "plot", "figure")
    if figure:
        wording = (entries.text("title"), entries.text("label")) if invocation.command == "pool" else ()
        for path, image in figures(view.result, figure, *wording).items():
            write_atomically(path, image)
    if form == "csv":
        # CSV has no room for these, and no result may go without them.
        for sentence in view.cautions:
            say_aside(printable(sentence))
    form = "markdown" if report else form
    return render(
        view,
        form,
        plots=report or "plot" in request.flags,
        width=min(120, max(40, shutil.get_terminal_size().columns)),
        command=_command(invocation, request, words) if form == "markdown" else "",
    )


def _command(invocation: Invocation, request: Request, words: list[str]) -> str:
    if invocation.file != "-" or request.segments:
        return escape_controls(shlex.join(["partialpool", *words]))

    # The table goes in as it was read, so the options for reading it have done their work.
    done = ("format", "figure", *passed_to(Destination.READ))
    flags = {name: value for name, value in invocation.flags.items() if name not in done}
    fields = {name: value for name, value in request.entries.items() if name not in (*done, *flags)}
    sheet = Sheet()
    if request.table:
        # A plan can stand without a half-typed table.
        with contextlib.suppress(InputError):
            sheet = Sheet.of(request.table())
    return self_contained(invocation.command, Scenario(fields, sheet), flags, *invocation.names)


def _group(request: Request, invocation: Invocation) -> View:
    return group_view(ask_group(request))


def _pool(request: Request, invocation: Invocation) -> View:
    if request.segments:
        form = request.entries.value("format")
        if form != "json":
            request.refuse("with several fits, unless the format is json", "check", "why")
        if form in ("table", "markdown"):
            request.refuse("with several fits, unless the format is json or csv", "sensitivity")
        request.refuse("with several fits; use --format markdown", "report")
        fits = ask_segments(request, request.segments, on_all_cores)
        return View("Partial pooling", [], fits) if form == "json" else segments_view(fits)
    return pool_view(ask_pool(request), request.entries.text("title"), request.entries.text("label"))


def _plan(request: Request, invocation: Invocation) -> View:
    if not request.entries.keys() & {"goal", "budget", "target"}:
        raise InputError("give one target: --variance, --sd, --half-width, --reliability or --detect")
    return plan_view(ask_plans(request))


def _coverage(request: Request, invocation: Invocation) -> View:
    return coverage_view(ask_coverage(request))


def _compare(request: Request, invocation: Invocation) -> View:
    return compare_view(ask_compare(request, *invocation.names))


_COMMANDS = {"group": _group, "pool": _pool, "plan": _plan, "coverage": _coverage, "compare": _compare}
