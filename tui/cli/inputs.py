"""A command's inputs: its options as fields, over those of a scenario, and its groups."""

import csv
import sys
from argparse import Namespace
from io import BufferedReader
from typing import TYPE_CHECKING, Any, cast

from partialpool.core.errors import InputError, field_error
from partialpool.core.scenario import fields as typed_fields

if TYPE_CHECKING:
    from partialpool.core.data.groups import Groups
    from partialpool.core.fit import Fit


def split_names(text: str | None) -> list[str]:
    return (
        [name.strip() for name in next(csv.reader([text.replace("\n", " ").replace("\r", " ")]))]
        if text
        else []
    )


def reading_options(options: Namespace) -> dict[str, Any]:
    level = typed_fields.given({"bounds-level": options.bounds_level or ""}, "bounds-level").get(
        "bounds-level"
    )
    return {
        "columns": options.columns or "",
        "covariates": split_names(options.covariates),
        "bounds_level": level,
    }


class Inputs:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.typed = {
            name: "yes" if value is True else value for name, value in vars(options).items() if value
        }
        for name, value in vars(options).items():
            if isinstance(value, str) and not value.strip():
                raise field_error(name, "the value is empty")
        if "ar1" in self.typed:
            if "correlation" in self.typed:
                raise InputError("give --correlation or --ar1, not both")
            self.typed |= {"correlation": self.typed["ar1"], "structure": "ar1"}
        elif "correlation" in self.typed:
            self.typed["structure"] = "equal"
        self.fields = dict(self.typed)
        self.groups: Groups | None = None
        if "file" in self.typed:
            self._load()
        else:
            self.refuse("without a FILE", "columns", "covariates", "bounds_level")

    def _load(self) -> None:
        from partialpool.core.scenario.loading import load
        from partialpool.core.scenario.scenario import Scenario

        self.refuse(
            "with a FILE",
            "means",
            "se",
            "n",
            "names",
            "estimate_sigma",
            *["sd"] * (self.options.command == "pool"),
        )
        name = self.options.file
        loaded = load(
            cast(BufferedReader, sys.stdin.buffer) if name == "-" else name, **reading_options(self.options)
        )
        if isinstance(loaded, Scenario):
            self.fields, self.groups = {**loaded.fields, **self.typed}, loaded.sheet.groups
        else:
            self.groups = loaded

    def refuse(self, when: str, *names: str) -> None:
        """An option that would be ignored is a mistake."""
        for name in names:
            if name in self.typed:
                raise InputError(f"--{name.replace('_', '-')} cannot be used {when}")

    def require(self, *names: str) -> None:
        for name in names:
            if not typed_fields.text(self.fields, name):
                raise field_error(name, f"needed; give --{name}")

    @property
    def account(self) -> str:
        """How the file was read, and what was left out of it."""
        own_sd = ["Each group's own sd is taken as known."] * bool(self.fields.get("own_sd"))
        return (
            " ".join([self.groups.reading, *(note.text for note in self.groups.notes), *own_sd]).strip()
            if self.groups
            else ""
        )

    def lists(self, *names: str) -> dict[str, Any]:
        return {name: values for name in names if (values := typed_fields.numbers(self.fields, name))}

    def fit(self) -> "Fit":
        from partialpool.core.fit import pool

        options = typed_fields.fit_options(self.fields)
        if self.groups is not None:
            return pool(self.groups, **options)
        if "means" not in self.typed or not self.typed.keys() & {"se", "n"}:
            raise InputError("give a FILE, or --means with --se, or --means with --n and --sigma2 (σ²)")
        return pool(
            **self.lists("means", "se", "n", "sd"), names=split_names(self.options.names) or None, **options
        )
