"""The screens, and the actions that have a name. Help and the palette are drawn from these."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from partialpool.core.data.forms import ESTIMATES
from partialpool.core.scenario.options import OPTIONS

from .workspace import Workspace


class Action(NamedTuple):
    name: str
    keys: str  # as Textual names them; the first is the one advertised
    title: str
    in_table: bool = False
    # The palette leaves out what could only fail.
    applies: Callable[[Workspace], object] = lambda workspace: True


def _switch_applies(name: str, workspace: Workspace) -> bool:
    sheet, fields = workspace.scenario.sheet, workspace.scenario.fields
    filled = {
        header for place, header in enumerate(sheet.headers) if any(row[place] for row in sheet.rows[:100])
    }
    of_means = not sheet.form.measures
    return bool(fields.get(name)) or {
        "effects": bool(fields.get("approximate"))
        or not any(header.startswith("events") for header in sheet.headers),
        "at": sheet.within is not None,
        "equal_sd": bool(
            filled & {"sd", "df", "sd1"} or (filled >= {"n", "se"} and sheet.form is not ESTIMATES)
        ),
        "own_sd": of_means and "sd" in filled and sheet.within is None,
        "measure": len(sheet.form.measures) > 1,
        "scale": of_means,
        "approximate": "events1" in sheet.headers,
    }.get(name, True)


def _takes_parents(workspace: Workspace) -> bool:
    sheet = workspace.scenario.sheet
    return sheet.within is None and (sheet.nested or "events" not in sheet.headers)


def _has_source(workspace: Workspace) -> bool:
    return workspace.source is not None


# What a plan's question can take in, and the fields that each brings.
PLAN_EXTRAS = {
    "the number of groups, or their size": "groups size",
    "an ICC, with a total sd or a rate, in place of τ² and σ²": "icc",
    "an event rate, in place of σ²": "rate",
    "costs, for the cheapest design": "cost_group",
    "a budget of money or observations": "budget",
    "the present size": "have",
    "correlated residuals": "correlation",
    "the assurance": "assurance",
}


# Each is the class NamePage in screens/name.py, on a function key from F2.
PAGES = {
    "pool": "intervals for every group",
    "group": "one group's calculation",
    "plan": "how many observations?",
    "coverage": "which interval keeps its promise?",
    "checks": "does the model fit?",
    "priors": "does the prior matter?",
    "ranks": "who is on top, or past a threshold?",
    "why": "why is this interval wider?",
}

ACTIONS = (
    *(
        Action(f"show_page('{page}')", f"f{number}", f"{page.title()}: {question}")
        for number, (page, question) in enumerate(PAGES.items(), 2)
    ),
    Action("next_page", "ctrl+n", "Next screen"),
    Action("nudge(1)", "right_square_bracket", "Nudge up, or next choice"),
    Action("nudge(-1)", "left_square_bracket", "Nudge down, or previous choice"),
    Action("step_history(-1)", "ctrl+z", "Undo"),
    Action("step_history(1)", "ctrl+y", "Redo"),
    Action("choose_file", "ctrl+o", "Open a file, an example or earlier work"),
    Action("save", "ctrl+s", "Save the scenario"),
    Action("export", "ctrl+e", "Export a table, a report or a figure"),
    Action("copy_results", "ctrl+g", "Copy the results"),
    Action("notes", "ctrl+w", "Every note, and how the file was read"),
    Action("clear", "ctrl+l", "Clear everything, for new data"),
    Action("switch('spread')", "ctrl+t", "Type τ and σ, or τ² and σ²"),
    *(
        Action(f"switch('{name}')", "", option.palette, applies=partial(_switch_applies, name))
        for name, option in OPTIONS.items()
        if option.palette
    ),
    Action("choose_form", "", "Form: choose the table's columns"),
    Action(
        "toggle_parents",
        "",
        "Parents: add or drop the column for groups within groups",
        applies=_takes_parents,
    ),
    Action("word_figures('title')", "", "Title: give figures one of your own"),
    Action("word_figures('label')", "", "Label: name the outcome on figures' axes"),
    Action("kept_work", "", "Kept work: list, open or delete it"),
    Action(
        "reread('Move to a column and press space to adjust for it.')",
        "",
        "Covariates: choose them from the open file",
        applies=_has_source,
    ),
    Action(
        "reread('Move to a column and change its role.')",
        "",
        "Read the open file's columns another way",
        applies=_has_source,
    ),
    *(Action(f"plan_with('{fields}')", "", f"Plan with {title}") for title, fields in PLAN_EXTRAS.items()),
    Action("use_theme('ansi-dark')", "", "Theme: the terminal's own colours"),
    Action("use_theme('textual-dark')", "", "Dark theme"),
    Action("use_theme('textual-light')", "", "Light theme"),
    Action("mark", "space", "Mark a group; two marks compare them", in_table=True),
    Action("set_apart", "ctrl+x", "Set this group apart, unpooled, or bring it back", in_table=True),
    Action("add_row", "insert", "Add a group above this one", in_table=True),
    Action("delete_row", "ctrl+d", "Delete this group", in_table=True),
    Action("sort", "ctrl+r", "Sort by any column or result; again reverses", in_table=True),
    Action(
        "next_columns",
        "ctrl+k",
        "Columns: intervals, moments or a wide forest; on Plan, more fields",
        in_table=True,
    ),
    Action("find", "ctrl+f", "Find a group by name (also /)", in_table=True),
    Action("jump(0)", "home", "First group (also g, outside the names)", in_table=True),
    Action("jump(-1)", "end", "Last group (also G, outside the names)", in_table=True),
    Action("help", "question_mark,f1", "Help"),
    Action("palette", "ctrl+p", "All actions, by name"),
    Action("quit", "ctrl+q,ctrl+c", "Quit; your work comes back next time"),
)
_PRINTED = {"right_square_bracket": "]", "left_square_bracket": "[", "question_mark": "?"}


def key_label(action: Action) -> str:
    key = action.keys.partition(",")[0]
    return _PRINTED.get(key, key.upper() if key[1:].isdigit() else key)
