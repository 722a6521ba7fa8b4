"""Every named action, once. Keys, help and the command palette are all drawn from this list."""

from typing import NamedTuple


class Action(NamedTuple):
    name: str
    keys: str  # as Textual names them; the first is the one advertised
    title: str
    in_table: bool = False


PAGES = ("pool", "group", "plan", "coverage", "checks", "priors", "ranks", "why")
_QUESTIONS = (
    "intervals for every group",
    "one group's calculation",
    "how many observations?",
    "which interval keeps its promise?",
    "does the model fit?",
    "does the prior matter?",
    "who is on top, or past a threshold?",
    "why is this interval wider?",
)

ACTIONS = (
    *(
        Action(f"show_page('{page}')", f"f{number}", f"{page.title()}: {question}")
        for number, (page, question) in enumerate(zip(PAGES, _QUESTIONS, strict=True), 2)
    ),
    Action("next_page", "ctrl+n", "Next screen"),
    Action("nudge(1)", "right_square_bracket", "Nudge up, or next choice"),
    Action("nudge(-1)", "left_square_bracket", "Nudge down, or previous choice"),
    Action("step_history(-1)", "ctrl+z", "Undo"),
    Action("step_history(1)", "ctrl+y", "Redo"),
    Action("files('choose')", "ctrl+o", "Open a file, an example or earlier work"),
    Action("files('save')", "ctrl+s", "Save the scenario"),
    Action("files('export')", "ctrl+e", "Export as CSV, JSON or a Markdown report"),
    Action("files('copy')", "ctrl+g", "Copy the results"),
    Action("clear", "ctrl+l", "Clear everything, for new data"),
    Action("switch('spread')", "ctrl+t", "Type τ and σ, or τ² and σ²"),
    Action("switch('effects')", "", "Show effects b, or true values θ"),
    Action("switch('own_sd')", "", "Use each group's own sd, or one pooled σ"),
    Action("files('reread', 'covariates')", "", "Covariates: choose them from the open file"),
    Action("files('reread', 'columns')", "", "Columns: read the open file another way"),
    Action("use_theme('ansi-dark')", "", "Theme: the terminal's own colours"),
    Action("use_theme('textual-dark')", "", "Dark theme"),
    Action("use_theme('textual-light')", "", "Light theme"),
    Action("mark", "space", "Mark a group; two marks compare them", in_table=True),
    Action("add_row", "insert", "Add a group above this one", in_table=True),
    Action("delete_row", "ctrl+d", "Delete this group", in_table=True),
    Action("sort", "ctrl+r", "Sort by this column; again reverses", in_table=True),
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
