"""A result's plots as image files."""

from pathlib import Path

from partialpool.core.charts.chart import titled
from partialpool.core.charts.image import image
from partialpool.core.errors import InputError, field_error
from partialpool.core.result import Result

ENDINGS = (".svg", ".png", ".pdf")


def figure_form(path: Path) -> str:
    if (ending := path.suffix.lower()) not in ENDINGS:
        raise field_error("figure", f"the name must end in one of {', '.join(ENDINGS)}")
    return ending[1:]


def figure_paths(result: Result, path: Path) -> dict[Path, list[str]]:
    """All the plots go to one file; or, where its name has a {} to take theirs, each to its own."""
    if not (names := list(result.charts())):
        raise InputError("this result has no plot")
    if "{}" not in path.name:
        return {path: names}
    return {path.with_name(path.name.replace("{}", name)): [name] for name in names}


def figures(result: Result, path: Path, title: str = "", label: str = "") -> dict[Path, bytes]:
    charts, form = titled(result.charts(), title, label), figure_form(path)
    return {
        file: image([charts[name]() for name in names], form, result.caption())
        for file, names in figure_paths(result, path).items()
    }
