"""From a command's flags and file to the request that the app's screens also put."""

import sys
from dataclasses import replace
from io import BufferedReader
from typing import cast

from partialpool.core.data.forms import COLUMNS, form_with
from partialpool.core.data.groups import Groups, summaries
from partialpool.core.data.segments import Segments
from partialpool.core.errors import InputError, field_error, quoted
from partialpool.core.numbers import split_list
from partialpool.core.scenario.entries import Entries, typed_sd
from partialpool.core.scenario.options import OPTIONS, VARIED_IN_PLANS, Destination, Option, passed_to
from partialpool.core.scenario.request import Request
from partialpool.core.vocabulary import Kind
lazy from partialpool.core.scenario.loading import load, load_any

from .grammar import Invocation

_LISTED = {f"listed_{name}": name for name, column in COLUMNS.items() if column.flag}


def entries_of(invocation: Invocation) -> Entries:
    entries, filled_by = Entries(), dict[str, Option]()
    for name, typed in invocation.flags.items():
        option = OPTIONS[name]
        if not typed.strip():
            raise field_error(option.called, "the value is empty")
        if earlier := filled_by.get(field := option.stored_as or name):
            raise InputError(f"give one of {earlier.flag} and {option.flag}, not both")
        filled_by[field] = option
        entries.update(option.also_sets)
        if (
            (invocation.command, name) == ("group", "sigma2")
            and len(split_list(typed)) > 1
            and not typed_sd(typed)
        ):
            entries["variances"] = _as_list(typed, option)
        elif (option.takes_list and not option.accumulates) or (
            invocation.command == "plan" and field in VARIED_IN_PLANS and "," in typed
        ):
            entries[field] = _as_list(typed, option)
        elif "," in typed and (option.kind not in (Kind.NAMES, Kind.TEXT) or name == "prior"):
            raise field_error(
                option.called,
                f"takes one number, and {quoted(typed)} is a list; write a decimal with a point",
            )
        else:
            entries[field] = typed
    return entries


def _as_list(typed: str, option: Option) -> str:
    """Split by semicolons, which no field reads any other way."""
    items = split_list(typed)
    if ";" not in typed and any("," in item for item in items):
        raise field_error(
            option.called, f"{quoted(typed)} mixes commas and spaces; split the list by one of them"
        )
    return ";".join(items) + ";"


def request_of(invocation: Invocation) -> Request:
    entries = entries_of(invocation)
    request = Request(entries, None, frozenset(invocation.flags))
    if invocation.file is None:
        request.refuse("without a FILE", *passed_to(Destination.READ))
        return _with_table(request, _listed_groups(entries)) if invocation.command == "pool" else request

    request.refuse("with a FILE", *_LISTED, "names")
    loaded = (load_any if invocation.command == "pool" else load)(
        cast(BufferedReader, sys.stdin.buffer) if invocation.file == "-" else invocation.file, entries
    )
    if isinstance(loaded, Segments):
        return replace(request, segments=loaded)
    return (
        _with_table(request, loaded) if isinstance(loaded, Groups) else loaded.request(entries, request.flags)
    )


def _with_table(request: Request, groups: Groups) -> Request:
    return replace(request, table=lambda: groups)


def _listed_groups(entries: Entries) -> Groups:
    lists = {column: values for name, column in _LISTED.items() if (values := entries.value(name))}
    leading = next((name for name in ("mean", "events") if name in lists), None)
    if leading is None or len(lists) < 2:
        raise InputError(
            "give a FILE, or --means with --se, or --means with --n and --sigma2 (σ²), "
            "or --events with --n or --exposure"
        )
    return summaries(form_with(lists), {leading: lists[leading]} | lists, names=entries.value("names"))
